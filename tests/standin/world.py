"""A world's documents, and the one way to change them. Safe to use from any thread."""

import json
import random
import string
import threading
import time
from copy import deepcopy

from tests.standin import permissions, schema
from tests.standin.merging import embedded_delta, expand, merge, synthetic_actor
from tests.standin.schema import COLLECTIONS, EMBEDDED

BUILDS = {13: 351, 14: 367, 15: 400}
"""15 stands for a generation that the module has not met, and behaves as 14."""


class Refused(Exception):
    """The server turns a write down."""


def now():
    return int(time.time() * 1000)


def random_id():
    return "".join(random.choices(string.ascii_letters + string.digits, k=16))


def _by_id(documents, document_id):
    return next((each for each in documents if each["_id"] == document_id), None)


class World:
    def __init__(self, generation, system, switches):
        self.id = "test-world"
        self.title = "The Sunken Crown"
        self.generation = generation
        self.version = f"{generation}.{BUILDS[generation]}"
        self.system = system
        self.switches = switches
        self.paused = False
        self.launched = now()
        self.fields = schema.fields(generation)
        self.lock = threading.RLock()
        self.on_change = lambda change, origin: None
        self._data = {collection: [] for collection in COLLECTIONS.values()}

    # Reading. Each answer is a copy of the stored data, with nothing derived.

    def get(self, uuid):
        """The document at `uuid`, or None."""
        with self.lock:
            return deepcopy(self._resolve(uuid))

    def all(self, kind):
        with self.lock:
            return deepcopy(self._data[COLLECTIONS[kind]])

    def uuid(self, name):
        """The uuid of the user, actor, scene or unlinked token's actor with this name or uuid."""
        for kind in ("User", "Actor", "Scene"):
            for document in self.all(kind):
                if document["name"] == name:
                    return f"{kind}.{document['_id']}"
        for uuid in self.token_actors():
            if self.get(uuid.split(".Actor.")[0])["name"] == name:
                return uuid
        if self.get(name):
            return name
        raise KeyError(f"The world has nothing called {name}")

    def named(self, name):
        return self.get(self.uuid(name))

    def setting(self, key):
        """The stored value of a world setting such as `core.time`, or None."""
        stored = self._setting(key)
        return stored and json.loads(stored["value"])

    def token_actors(self):
        """Every unlinked token's actor, by uuid."""
        uuids = [
            f"Scene.{scene['_id']}.Token.{token['_id']}.Actor.{token['actorId']}"
            for scene in self.all("Scene")
            for token in scene["tokens"]
        ]
        return {uuid: actor for uuid in uuids if (actor := self.get(uuid))}

    # Writing, as the named user. Connected tabs see the change and fire their hooks.

    def create(self, kind, data, *, parent=None, user="Gamemaster"):
        """Create a document, keeping its `_id` if it has one, and return its uuid."""
        [created] = self.modify(self.named(user), "create", kind, parent, [data], {"keepId": True})
        return ".".join(filter(None, (parent, kind, created["_id"])))

    def update(self, uuid, changes, *, user="Gamemaster"):
        self._modify_one(user, "update", uuid, changes)

    def delete(self, uuid, *, user="Gamemaster"):
        self._modify_one(user, "delete", uuid, {})

    def set_setting(self, key, value):
        with self.lock:
            if stored := self._setting(key):
                self.update(f"Setting.{stored['_id']}", {"value": json.dumps(value)})
            else:
                self.create("Setting", {"key": key, "value": json.dumps(value)})

    def duplicate_actor(self, name):
        """Copy an actor as the sidebar does, and return the copy's uuid."""
        actor = self.named(name)
        actor |= {"_id": None, "name": f"{actor['name']} (Copy)"}
        actor["_stats"]["duplicateSource"] = self.uuid(name)
        if not self.switches.duplicate_keeps_flags:
            actor["flags"] = {}
        return self.create("Actor", actor)

    def backdate(self, uuid, seconds):
        """Make a world-level document older, as if from an earlier launch. Tabs must reload."""
        with self.lock:
            document = self._resolve(uuid)
            for stamp in ("createdTime", "modifiedTime"):
                document["_stats"][stamp] -= seconds * 1000
            if "timestamp" in document:
                document["timestamp"] -= seconds * 1000

    def snapshot(self):
        with self.lock:
            return deepcopy(self._data)

    def restore(self, snapshot, *, world_id=None):
        """Launch from a snapshot, as a copy of the world if given a new id. Tabs must reload."""
        with self.lock:
            self.launched = now()
            self._data = deepcopy(snapshot)
            self.id = world_id or self.id

    def modify(self, user, action, kind, parent, entries, options, origin=None):
        """Carry out one request whole or not at all, then announce it."""
        with self.lock:
            entries = [expand(entry) for entry in entries]
            holder = self._resolve(parent) if parent else self._data
            if holder is None:
                raise Refused(f"The parent {parent} does not exist")
            if action == "create":
                entries = [self._new(kind, each, user, options.get("keepId")) for each in entries]
            for entry in entries:
                self._check(user, action, kind, parent, entry)
            for entry in entries:
                self._write(user, action, kind, parent, entry, options)
            if kind == "Combatant" and "combatTurn" in options:
                holder["turn"] = options["combatTurn"]
            roots = [parent] if parent else [f"{kind}.{entry['_id']}" for entry in entries]
            roots = [".".join(uuid.split(".")[:2]) for uuid in roots]
            touches_tokens = roots and roots[0].startswith(("Actor.", "Scene."))
            change = {
                "action": action,
                "kind": kind,
                "parent": parent,
                "entries": entries,
                "options": options,
                "userId": user["_id"],
                "roots": {uuid: self.get(uuid) for uuid in roots},
                "tokenActors": self.token_actors() if touches_tokens else None,
            }
            self.on_change(deepcopy(change), origin)
            self._follow_up(action, kind, entries, options)
            return deepcopy(entries)

    def _modify_one(self, user, action, uuid, changes):
        *parent, kind, document_id = uuid.split(".")
        entries = [{**changes, "_id": document_id}]
        self.modify(self.named(user), action, kind, ".".join(parent) or None, entries, {})

    def _setting(self, key):
        return next((s for s in self.all("Setting") if s["key"] == key and not s["user"]), None)

    def _resolve(self, uuid):
        parts = uuid.split(".")
        node = self._data
        for kind, document_id in zip(parts[::2], parts[1::2], strict=False):
            if kind == "Actor" and "actorLink" in node:
                base = _by_id(self._data["actors"], document_id)
                unlinked = base and not node["actorLink"]
                node = synthetic_actor(base, node["delta"]) if unlinked else None
            else:
                node = _by_id(node.get(COLLECTIONS.get(kind), []), document_id)
            if node is None:
                return None
        return None if node is self._data else node

    def _new(self, kind, data, user, keep_id):
        document = merge(deepcopy(self.fields[kind]), data)
        document["_id"] = (keep_id and document["_id"]) or random_id()
        document["_stats"] = {
            "coreVersion": self.version,
            "systemId": self.system.id,
            "systemVersion": self.system.version,
            "duplicateSource": None,
            "compendiumSource": None,
            **document["_stats"],
            "createdTime": now(),
            "modifiedTime": now(),
            "lastModifiedBy": user["_id"],
        }
        if kind == "ChatMessage":
            document["author"] = document["author"] or user["_id"]
            document["timestamp"] = document["timestamp"] or now()
        for child in EMBEDDED.get(kind, []):
            key = COLLECTIONS[child]
            document[key] = [self._new(child, each, user, True) for each in document[key]]
        return document

    def _check(self, user, action, kind, parent, entry):
        document_id = entry["_id"]
        if not (len(document_id) == 16 and document_id.isascii() and document_id.isalnum()):
            raise Refused(f"{kind} _id: must be a valid 16-character alphanumeric ID")
        stored = self._resolve(".".join(filter(None, (parent, kind, document_id))))
        if action != "create" and not stored:
            raise Refused(f'{kind} "{document_id}" does not exist!')
        if action == "create" and stored and self.switches.taken_id == "reject":
            raise Refused(f"The _id [{document_id}] already exists within the {kind} collection")
        changes = entry if action == "update" else {}
        if not permissions.allowed(self, user, action, kind, parent, stored or entry, changes):
            raise Refused(
                f"User {user['name']} lacks permission to {action} {kind} [{document_id}]"
            )

    def _write(self, user, action, kind, parent, entry, options):
        token_uuid, in_token_actor, inside = (parent or "").partition(".Actor.")
        if action == "update":
            entry["_stats"] = {"modifiedTime": now(), "lastModifiedBy": user["_id"]}
        if kind == "Actor" and parent:
            self._merge(self._resolve(parent)["delta"], entry, options)
        elif in_token_actor:
            actor_id, _, item_id = inside.partition(".Item.")
            actor = self._resolve(f"{token_uuid}.Actor.{actor_id}")
            holder = _by_id(actor["items"], item_id) if item_id else actor
            self._write_into(holder[COLLECTIONS[kind]], action, entry, options)
            base = self._resolve(f"Actor.{actor_id}")
            self._resolve(token_uuid)["delta"] |= embedded_delta(base, actor)
        else:
            holder = self._resolve(parent) if parent else self._data
            self._write_into(holder[COLLECTIONS[kind]], action, entry, options)

    def _write_into(self, documents, action, entry, options):
        stored = _by_id(documents, entry["_id"])
        if action == "update":
            self._merge(stored, entry, options)
            return
        if stored:
            documents.remove(stored)
        if action == "create":
            documents.append(deepcopy(entry))

    def _merge(self, stored, changes, options):
        if options.get("recursive") is False:
            changes = {key if key == "_stats" else f"=={key}": v for key, v in changes.items()}
        merge(stored, changes, arrays_replaced=self.switches.arrays_replaced)

    def _follow_up(self, action, kind, entries, options):
        """One scene is active, a deleted token leaves its combats, and a step moves the clock."""
        if (action, kind) == ("delete", "Token"):
            self._leave_combats({token["_id"] for token in entries})
        if kind == "Scene" and (active := [each["_id"] for each in entries if each.get("active")]):
            for scene in self.all("Scene"):
                if scene["active"] and scene["_id"] != active[-1]:
                    self.update(f"Scene.{scene['_id']}", {"active": False})
        if kind == "Combat" and (delta := options.get("worldTime", {}).get("delta")):
            self.set_setting("core.time", (self.setting("core.time") or 0) + delta)

    def _leave_combats(self, token_ids):
        for combat in self.all("Combat"):
            for combatant in combat["combatants"]:
                if combatant["tokenId"] in token_ids:
                    self.delete(f"Combat.{combat['_id']}.Combatant.{combatant['_id']}")
