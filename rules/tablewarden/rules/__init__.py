"""The house rules, and all of them that the service imports.

Nothing here reads a clock, rolls its own dice, does I/O or knows Foundry.
"""

from tablewarden.rules.audience import EVERYONE, GM, GM_ONLY, PLAYERS, Audience, Viewer
from tablewarden.rules.command import Command, Rule
from tablewarden.rules.commands.adjust import Adjust, corrections
from tablewarden.rules.commands.cards import (
    CardTest,
    DeleteCard,
    MoveRoll,
    UpdateCard,
    follows_a_card,
    new_audiences,
)
from tablewarden.rules.commands.characters import Drop, SetStatus
from tablewarden.rules.commands.combat_prompts import combat_tasks
from tablewarden.rules.commands.history import (
    REACH,
    entry_title,
    offers_undo,
    plan_undo,
    records_rolls,
)
from tablewarden.rules.commands.notices import Report, WriteNote
from tablewarden.rules.commands.options import SetOptions
from tablewarden.rules.commands.recorded_rolls import RollDice, RollSeveral
from tablewarden.rules.commands.reminders import Remind, Reminder
from tablewarden.rules.commands.requests import Approve, Deny, Withdraw, heading_of, requests_about
from tablewarden.rules.commands.rests import PartyRest, RestKind
from tablewarden.rules.commands.sessions import (
    AdvanceTime,
    CombatRound,
    EndCombat,
    EndSession,
    JoinSession,
    StartSession,
)
from tablewarden.rules.commands.settings import Define, EditRuleset, Pause, sharing_of, version_of
from tablewarden.rules.commands.undo import Undo
from tablewarden.rules.definition import (
    MAX_BYTES,
    MAX_POOLS,
    RESERVED,
    RESERVED_RULESETS,
    TOO_LARGE,
    Definition,
)
from tablewarden.rules.description import describe, describe_table
from tablewarden.rules.description.amounts import Amounts
from tablewarden.rules.description.paragraphs import Description, Paragraph
from tablewarden.rules.dice import Dice, Group, Sides, faces_of, throws_of, total_of
from tablewarden.rules.display import Choice, Condition, Input, Meter, Offer
from tablewarden.rules.engine import Decision, decide
from tablewarden.rules.events import (
    Action,
    Changed,
    Entry,
    Event,
    Flow,
    Marked,
    Moved,
    Rolled,
    Said,
    Secret,
    Shifted,
    Undid,
    joined,
)
from tablewarden.rules.file_sections import Needs, as_id
from tablewarden.rules.files.awards import Accept, Decline
from tablewarden.rules.files.bindings import (
    Bind,
    EditField,
    Rebind,
    Shortfall,
    WriteField,
    follows_the_sheet,
)
from tablewarden.rules.files.timers import TimerDue, timer_tasks, timers
from tablewarden.rules.formulas import Formula
from tablewarden.rules.game_system import Deed, Healing, PowerUsed, SystemCard, Usage
from tablewarden.rules.icons import suggested_icon
from tablewarden.rules.library import (
    parse,
    presets,
    presets_for,
    read_only,
    read_ruleset,
    rulebook_of,
    rules_version,
    shipped,
)
from tablewarden.rules.memo import Computed, Memo, memoised
from tablewarden.rules.menus import Listing, Menu, listings, menu, menu_of, quote
from tablewarden.rules.model import (
    STATS,
    Character,
    Combat,
    Member,
    Notice,
    Request,
    Roll,
    RollKind,
    RulesetFile,
    Scene,
    Session,
    Source,
    TableSettings,
    Topic,
)
from tablewarden.rules.offers import (
    MANAGE,
    character_proposals,
    character_tasks,
    notice_task,
    request_task,
    roll_proposals,
    roll_task,
    table_proposals,
)
from tablewarden.rules.pools import Pool
from tablewarden.rules.problems import Problem, problems_in
from tablewarden.rules.proposals import Proposal, Task, form, nested
from tablewarden.rules.purposes import SPENDS, can_be_awarded, is_award
from tablewarden.rules.reads import ALL, MEMBER, MEMBER_FIELDS, changes_a_member
from tablewarden.rules.record import KINDS, Key, Record, record_type
from tablewarden.rules.refusals import FORCIBLE, Refusal, invalid
from tablewarden.rules.retention import cold_records
from tablewarden.rules.rolls import armed, rolls_on_card
from tablewarden.rules.rulebook import Rulebook
from tablewarden.rules.ruleset import (
    Gauge,
    PythonRuleset,
    Ruleset,
    from_rulesets,
    rulesets_of,
)
from tablewarden.rules.scenario import BadScenarioError, Outcome, Scenario, report
from tablewarden.rules.sheets import (
    TABLE,
    Currency,
    bound_changes,
    checked_path,
    holder_changed,
)
from tablewarden.rules.state import State, apply
from tablewarden.rules.suggestions import option_inputs, with_suggestions
from tablewarden.rules.transaction import Transaction, any_face
from tablewarden.rules.values import (
    MAX_NAME,
    MAX_NOTE,
    MAX_NUMBER,
    CompactValue,
    Id,
    Json,
    Label,
    Note,
    Value,
)
from tablewarden.rules.words import (
    capitalised,
    duration,
    for_cause,
    listed,
    series,
    several,
    shown,
    signed,
    titled,
    unknown,
)
