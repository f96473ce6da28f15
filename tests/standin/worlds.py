"""The same small party, stored as each game system stores it.

What a system derives from this data is in client/systems.js.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tests.standin.merging import expand
from tests.standin.schema import ASSISTANT, GAMEMASTER, OBSERVER, OWNER, PLAYER
from tests.standin.world import World

STATUSES = ("dead", "unconscious", "sleep", "stun", "prone", "restrain", "blind", "deaf", "fear")
CONDITIONS = ("dead", "unconscious", "stunned", "prone", "restrained", "blinded", "deafened")
DND4E_STATUSES = (
    *CONDITIONS,
    *("weakened", "slowed", "dazed", "immobilized", "dominated", "helpless", "dying"),
    *("bloodied", "surprised", "grantingCA"),
)


@dataclass(frozen=True)
class System:
    id: str
    title: str
    version: str
    actor: Callable[[int, int, bool], tuple[dict, list]]
    """From level, hit points and whether it is a PC, to an actor's system data and items."""
    pc_type: str = "character"
    npc_type: str = "npc"
    round_time: int = 0
    statuses: tuple[str, ...] = STATUSES
    sheet: int = 1
    """The application framework of its actor sheet."""


def _item(name, kind, system):
    return {"name": name, "type": kind, "system": system}


def _generic(level, hp, _pc):
    pools = {"hp": {"value": hp, "max": hp}, "mana": {"value": 20, "max": 20}}
    return {"level": level, **pools, "xp": 1000, "con": 14}, []


def _pf1(level, hp, pc):
    book = "attributes.spells.spellbooks.primary.spellPoints"
    system = {
        "abilities.con.value": 14,
        "attributes.hp": {"base": 0, "offset": 0, "temp": 0, "nonlethal": 0},
        book: {"useSystem": True, "value": 20, "max": 20},
        "details": {"xp": {"value": 1000}} if pc else {},
    }
    uses = {"value": 1, "max": 3, "per": "day"}
    return system, [
        _item("Fighter", "class", {"level": level, "hp": hp - 2 * level}),
        _item("Second Wind", "feat", {"tag": "secondWind", "uses": uses}),
    ]


def _dnd4e(level, hp, _pc):
    system = {
        "abilities.con.value": 14,
        "attributes.hp": {"value": hp, "max": hp},
        "attributes.temphp.value": 0,
        "attributes.init.value": 2,
        "details.level": level,
        "details.exp": 1000,
        "details.surges": {"value": 8, "max": 8},
        "details.saves.value": 0,
        "details.deathsavebon.value": 0,
        "defences": {key: {"value": 15} for key in ("ac", "fort", "ref", "wil")},
        "modifiers": {key: {"value": 0} for key in ("attack", "skills", "defences")},
        "actionpoints.value": 1,
        "resources.primary": {"label": "", "value": 0, "max": 0},
    }
    return system, [_item("Cleave", "power", {"useType": "atwill"})]


def _trinity(_level, _hp, pc):
    boxes = [*(f"bruised{n}" for n in range(1, 12)), "injured1", "injured2", "maimed", "takenOut"]
    system = {"health": {box: {"active": False} for box in boxes}, "defense.value": 1}
    if not pc:
        return system, []
    system |= {
        "details.characterType": "nova",
        "nova.quantum.value": 3,
        "nova.quantumPoints": {"value": 25, "max": 25},
        "nova.flux.value": 0,
        "nova.transcendence.value": 0,
        "experience": {"unspent": 10, "total": 40},
        "rollSettings": {"targetNumber": {"value": 8}, "doubleSuccess": {"value": 10}},
    }
    return system, [_item("Quantum Attack", "quantumpower", {"cost": "2"})]


def _dnd5e(level, hp, pc):
    system = {
        "abilities.con.value": 14,
        "attributes.hp": {"value": hp, "max": None if pc else hp, "temp": 0, "tempmax": 0},
        "attributes.inspiration": False,
        "details": {"xp": {"value": 1000}} if pc else {"cr": level},
        "resources.primary": {"label": "", "value": 0, "max": 0},
        "spells.spell1.value": 2,
    }
    gained = {"type": "HitPoints", "value": {"1": hp - 2 * level}}
    return system, [_item("Fighter", "class", {"levels": level, "advancement": [gained]})] * pc


def _pf2e(level, hp, pc):
    system = {"details.level.value": level, "attributes.hp": {"value": hp, "temp": 0}}
    if not pc:
        return system | {"attributes.hp.max": hp}, []
    system |= {
        "details.xp": {"value": 400, "max": 1000},
        "resources": {"focus": {"value": 1}, "heroPoints": {"value": 1, "max": 3}},
    }
    return system, [
        _item("Fighter", "class", {"hp": 6}),
        _item("Human", "ancestry", {"hp": hp - 6 * level}),
    ]


SYSTEMS = {
    system.id: system
    for system in (
        System("worldbuilding", "Simple Worldbuilding", "0.8.2", _generic, npc_type="character"),
        System("pf1", "Pathfinder 1", "11.11", _pf1, round_time=6),
        System(
            "dnd4e",
            "D&D Fourth Edition",
            "0.9.2",
            _dnd4e,
            "Player Character",
            "NPC",
            statuses=DND4E_STATUSES,
            sheet=2,
        ),
        System("trinity", "Trinity Continuum", "1.6.5", _trinity),
        System(
            "dnd5e",
            "D&D Fifth Edition",
            "5.3.3",
            _dnd5e,
            round_time=6,
            statuses=CONDITIONS,
            sheet=2,
        ),
        System("pf2e", "Pathfinder 2", "7.12.2", _pf2e, round_time=6, statuses=CONDITIONS),
    )
}

USERS = {
    "Gamemaster": (GAMEMASTER, "#cc7a29", None),
    "Co-GM": (ASSISTANT, "#9b59b6", None),
    "Alice": (PLAYER, "#2e86c1", "Ana"),
    "Bob": (PLAYER, "#28a05c", "Bo"),
}


def fixed_id(name):
    """A valid document id that shows, in a failing test, whose it is."""
    return "".join(filter(str.isalnum, name)).ljust(16, "0")


def build_world(generation, system_id, switches):
    system = SYSTEMS[system_id]
    world = World(generation, system, switches)
    users = [
        {"_id": fixed_id(name), "name": name, "role": role, "color": color}
        | {"character": character and fixed_id(character)}
        for name, (role, color, character) in USERS.items()
    ]
    world.modify(users[0], "create", "User", None, users, {"keepId": True})

    for name, owner, level, hp in (
        ("Ana", "Alice", 5, 40),
        ("Bo", "Bob", 3, 24),
        ("Goblin", None, 1, 7),
    ):
        data, items = system.actor(level, hp, bool(owner))
        actor = {"_id": fixed_id(name), "name": name, "system": expand(data), "items": items}
        if owner:
            actor["ownership"] = {"default": OBSERVER, fixed_id(owner): OWNER}
            actor["prototypeToken"] = {"actorLink": True}
        world.create("Actor", actor | {"type": system.pc_type if owner else system.npc_type})

    places = {
        "Ana": (300, 300),
        "Bo": (300, 400),
        "Goblin 1": (600, 200),
        "Goblin 2": (700, 300),
        "Goblin 3": (600, 500),
    }
    tokens = [
        {"_id": fixed_id(f"Token {name}"), "name": name, "x": x, "y": y}
        | {"actorId": fixed_id(name.split()[0]), "actorLink": name in ("Ana", "Bo")}
        for name, (x, y) in places.items()
    ]
    world.create(
        "Scene", {"_id": fixed_id("Crypt"), "name": "Crypt", "active": True, "tokens": tokens}
    )
    world.create("Scene", {"_id": fixed_id("Tavern"), "name": "Tavern"})
    world.set_setting("core.time", 0)
    return world
