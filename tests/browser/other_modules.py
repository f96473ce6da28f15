"""What other modules and game systems leave in a world."""

import json

from tests.systems import messages
from tests.systems.messages import roll, stored


def totals(table, message):
    return [json.loads(each)["total"] for each in table.message(message)["rolls"]]


def edit(seat, message, changes):
    script = "async ([id, changes]) => void (await game.messages.get(id).update(changes))"
    seat.tab.evaluate(script, [message, changes])


def delete(seat, message):
    seat.tab.evaluate("async (id) => void (await game.messages.get(id).delete())", message)


def d20_rolls(term, bonus=5):
    return [stored(roll(term, bonus, kind="D20Roll"))]


def item_card(seat, actor):
    return seat.tab.post(messages.message(system_id="dnd5e", content=""), actor)


def merge(seat, message, into):
    """The roll is copied to the item's card, and its own message is deleted."""
    seat.tab.evaluate(
        """async ([from, into]) => {
          const { rolls, whisper, blind } = game.messages.get(from).toObject();
          await game.messages.get(into).update({ rolls, whisper, blind });
          await game.messages.get(from).delete();
        }""",
        [message, into],
    )


def wild_shape(table, name="Ana"):
    """As dnd5e transforms a linked actor: a new actor with her flags, and her token moved to it."""
    own = table.world.named(name)
    marks = {"dnd5e": {"isPolymorphed": True, "originalActor": own["_id"]}}
    beast = {"_id": None, "name": f"{name} (Badger)", "flags": own["flags"] | marks}
    badger = table.world.create("Actor", own | beast)
    crypt = table.world.uuid("Crypt")
    token = next(t for t in table.world.get(crypt)["tokens"] if t["actorId"] == own["_id"])
    table.world.update(f"{crypt}.Token.{token['_id']}", {"actorId": badger.split(".")[1]})
    table.gm.tab.wait_for("(id) => game.actors.has(id)", badger.split(".")[1])
    return badger
