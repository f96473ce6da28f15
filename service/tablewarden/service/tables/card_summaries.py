"""What a roll's card shows of a spend. Every browser gets it, so none of it may be a secret."""

from tablewarden.rules import Character, Entry, Roll, State, signed
from tablewarden.service.storage.rows import Source


def bonus_source(roll: Roll) -> str:
    """The name, in a roll's formula, of all that Tablewarden has added to it."""
    adding = (each for each in roll.taken if each.add or (each.reroll and roll.lift))
    names = [each.source for each in adding]
    if roll.penalty:
        names.append("Penalty")
    return ", ".join(filter(None, dict.fromkeys(names)))


def source_of(entry: Entry, old: Roll, new: Roll, state: State) -> Source | None:
    """Only for an entry that bought one thing, which changed the roll."""
    bought = new.taken[len(old.taken) :]
    is_changed = (old.faces, old.total) != (new.faces, new.total)
    if len(bought) != 1 or not is_changed or new.private or entry.undid or new.risk:
        return None
    (purchase,) = bought
    name = purchase.name
    if purchase.source not in ("", name):
        name = f"{purchase.source} {name.lower()}"
    details = []
    if old.faces != new.faces:
        dice = f"d{new.groups[0].sides}" if len(new.kept_faces) == 1 else "Dice"
        details.append(f"{dice}: {old.face} → {new.face}")
    if added := purchase.add + (new.lift if purchase.reroll else 0):
        details.append(signed(added))
    spent = next((move for move in entry.moves if move.flow == "spent"), None)
    payer = state.get(Character, spent.who) if spent else None
    return Source(
        name=name,
        by=payer.name if payer and payer.kind != "npc" else "",
        icon=purchase.icon,
        detail=", ".join(details),
        was=old.total,
        now=new.total,
    )
