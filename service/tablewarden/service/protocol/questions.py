"""The questions that an `ask` frame carries, and the set-up form that some of them exchange."""

from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import Description, Id, Input, Label, Value
from tablewarden.service.protocol.world import MAX_ACTORS, Actor, Json

Fit = Literal["this", "any", "other"]
"""Which game system a ruleset was made for, as seen from this world."""


class Preset(Value):
    """A game, and the rulesets that suit it."""

    label: str
    rulesets: tuple[str, ...]


class RulesetForm(Value):
    name: str
    label: str
    summary: str
    on: bool
    inputs: tuple[Input, ...]
    """Its options and the table's opening values, for `Draft.settings`."""
    game: str = ""
    """The game that it was made for, unless it suits any system."""
    fit: Fit = "any"
    caution: str = ""
    """What a GM should know before turning on a ruleset of another system."""
    on_sheets: tuple[str, ...] = ()
    """For each pool that the game system keeps, what its path finds on the actors."""


class CharacterForm(Value):
    uuid: str
    name: str
    kind: Literal["pc", "npc"]
    chosen: bool
    """Ticked at first: a member of the party, or a detected PC at the first set-up."""
    member: bool
    """Already in the ledger. It leaves the party by being benched or retired, not from here."""
    sheets: dict[str, tuple[Input, ...]]
    """Opening balances by ruleset, for `Member.set`. Drawn for the rulesets that are on."""


class MissingStat(Value):
    """A stat whose path finds no number on some player characters."""

    message: str
    on_all: bool
    """No player character has it, so the path is probably wrong."""


class SetupForm(Value):
    presets: tuple[Preset, ...]
    rulesets: tuple[RulesetForm, ...]
    """The table's own, the shipped ones and the presets. Those that suit the world come first."""
    house: tuple[Input, ...]
    """What belongs to no ruleset, such as the table's name, for `Draft.settings`."""
    paths: tuple[Input, ...]
    """Where a generic game system keeps each stat, for `Draft.settings`. Each value is a path on
    the prepared actor, and the form shows what it finds there. Empty for a known system."""
    characters: tuple[CharacterForm, ...]
    missing: tuple[MissingStat, ...] = ()
    """By the paths that the table has now."""


class Member(Value):
    actor: Actor
    """Read with the draft's own paths as well as the `Watch`."""
    set: Json = {}
    """The inputs that the GM changed, nested by their dotted names."""


class Draft(Value):
    rulesets: tuple[Id, ...]
    settings: Json = {}
    """The inputs that the GM changed, nested by their dotted names."""
    characters: tuple[Member, ...] = ()
    """All that are ticked."""


class Preview(Value):
    lines: tuple[str, ...]
    """What the draft writes, in sentences."""
    warnings: tuple[str, ...] = ()


class Rules(Value):
    rulesets: tuple[Description, ...]


# Questions


class AskAmendment(Value):
    """Replies `{"update": …}`, the changes that make a message show an `amend` effect."""

    kind: Literal["amendment"] = "amendment"
    effect: Id
    message: Json


class AskLease(Value):
    """Replies `{}` to the writer alone, which asks before it writes after a silence."""

    kind: Literal["lease"] = "lease"


class AskSetup(Value):
    """Replies with a `SetupForm`."""

    kind: Literal["setup"] = "setup"
    actors: tuple[Actor, ...] = Field(max_length=MAX_ACTORS)
    """The world's actors that a player owns or that are of `Welcome.pc_types`."""


class AskConfigure(Value):
    """Replies `{"lines": […]}`: what the draft writes. Without `preview`, it is written."""

    kind: Literal["configure"] = "configure"
    draft: Draft
    preview: bool


class AskEnlist(Value):
    """Adds an actor from its sheet, with opening balances read from it. Replies `{}`."""

    kind: Literal["enlist"] = "enlist"
    actor: Actor
    role: Literal["pc", "npc", "companion"]
    master: Id | None = None


class AskResolve(Value):
    """Settles a `conflict` by one of its choices. Replies `{}`, or `{"token": …}` for a new table.

    The link then stores any token, clears the world's checkpoint if it got one, and reconnects.
    """

    kind: Literal["resolve"] = "resolve"
    choice: Id
    actors: tuple[Actor, ...] = Field(max_length=MAX_ACTORS)
    """The world's actors that carry a mirror flag."""
    preview: bool = False
    """Settles nothing, and replies `{"lines": […]}`: what the choice would lose."""


class AskConsole(Value):
    """Replies `{"path": …}`, a one-time link to add to the service's address. GMs only."""

    kind: Literal["console"] = "console"
    page: Literal["console", "review", "rules", "recap", "discord"]


class AskReview(Value):
    """Replies `{"html": …, "chapter": N, "chapters": [{"number", "title"}], "choices": …}`.

    The HTML is the asker's edition: a whole page without scripts, for a sandboxed frame. `choices`
    has a list of `{"value", "label"}` for `character`, `ruleset` and `kind`, which here is `show`.
    """

    kind: Literal["review"] = "review"
    chapter: int | None = None
    campaign: bool = False
    """The campaign's totals, and a search of every game session."""
    entry: Label = ""
    """An id from one of the page's links."""
    character: Label = ""
    ruleset: Label = ""
    show: Label = ""
    text: Label = ""
    page: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """Of the timeline. By default, its end is shown."""


class AskRules(Value):
    """Replies with `Rules`: those that are on, in sentences, as far as the asker may know them."""

    kind: Literal["rules"] = "rules"


class AskHistory(Value):
    """Replies `{"entries": […], "more": true}`: a page of `entry` parts, newest first. GMs only."""

    kind: Literal["history"] = "history"
    before: int


class AskUndo(Value):
    """Replies `{"lines": […], "command": …}`: all that undoing an entry takes back, and how."""

    kind: Literal["undo"] = "undo"
    entry: int


class AskForm(Value):
    """Replies with the whole `Offer`, inputs included. It is the `form` of that offer in a view."""

    kind: Literal["form"] = "form"
    who: Id | None = None
    """The character whose offer it is, or else it is the table's."""
    offer: str = Field(max_length=2_000)


class AskPrice(Value):
    """Replies `{"cost": …, "unavailable": …}`, as an offer of that command would have them."""

    kind: Literal["price"] = "price"
    command: Json


class AskFarewell(Value):
    """Pauses the table. Replies `{"html": …, "private_html": …}`. GMs only.

    `html` is what every player may see, for a journal entry. `private_html` is a whole page with
    all that the table keeps, for a file. It is null if `html` leaves nothing out.
    """

    kind: Literal["farewell"] = "farewell"


class AskInstallModule(Value):
    """Has the service put its own release of the module in the Foundry on its computer."""

    kind: Literal["install_module"] = "install_module"


Question = Annotated[
    AskAmendment
    | AskInstallModule
    | AskLease
    | AskSetup
    | AskConfigure
    | AskEnlist
    | AskResolve
    | AskConsole
    | AskReview
    | AskRules
    | AskHistory
    | AskUndo
    | AskForm
    | AskPrice
    | AskFarewell,
    Field(discriminator="kind"),
]
