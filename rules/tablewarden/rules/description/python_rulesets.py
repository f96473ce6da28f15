"""Flux, Vitality and Milestones in plain sentences, with the table's own numbers."""

from collections.abc import Callable, Iterator

from tablewarden.rules.description.paragraphs import Paragraph, Topic, paragraph, topic
from tablewarden.rules.model import TableSettings
from tablewarden.rules.ruleset import Ruleset
from tablewarden.rules.rulesets.flux.nova import FluxOptions
from tablewarden.rules.rulesets.milestones.sheets import CRITICAL_PATH, MilestoneOptions
from tablewarden.rules.rulesets.vitality import MEANINGS, label_of
from tablewarden.rules.rulesets.vitality.tracks import Row, VitalityOptions
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import duration, series, several, titled


def _flux(tx: Transaction, for_gm: bool) -> Iterator[Topic]:
    rules = tx.the(FluxOptions)
    again = f"Each {rules.again} or more adds another die." if rules.again <= 10 else ""
    yield topic(
        "Points and dice",
        paragraph(
            "Quantum points",
            f"A new nova has {rules.base_points} Quantum points, and {rules.points_per_quantum} "
            "more for each dot of Quantum.",
        ),
        paragraph(
            "Injury slot",
            f"A new nova has {several(rules.injury_slots, 'Injury slot')}.",
            "With more Injuries than slots, they are Taken Out.",
        ),
        paragraph("hit", f"A d10 of {rules.target} or more is a hit.", again),
    )
    yield topic(
        "Gaining Flux",
        paragraph(
            "botch",
            "A pool with a 1 and no hit is a botch.",
            f"Botching a power or a max-out gives {rules.botch_flux} Flux.",
        ),
        paragraph(
            "Maxing out",
            f"Maxing out costs {several(rules.points_per_die, 'Quantum point')} for each die.",
            f"It gives {rules.max_out_flux} Flux, and {rules.enhancement_flux} more for each point "
            "of Enhancement.",
            "With any hit, the hits and the Enhancement are successes, which buy stunts.",
            f"With none, the table gains {rules.failure_momentum} Momentum.",
        ),
        paragraph("Rapid recovery", f"Rapid recovery gives {rules.rapid_flux} Flux."),
        paragraph("Transcendence", f"Transcendence is due at {rules.flux_warning} Flux."),
    )
    yield topic(
        "Too few points, and too many",
        paragraph(
            "Burning out",
            "Burning out is spending points that one does not have.",
            f"The shortfall is strain, and every {rules.strain_per_injury} strain is an Injury.",
        ),
        paragraph(
            "Overcharging",
            "Overcharging past the maximum makes a nova glow.",
            f"At {rules.bleed_percent}% of it, their energy bleeds.",
            f"Whenever they have spent {duration(rules.vent_seconds)} at {rules.vent_percent}%, "
            f"they must vent: they take {several(rules.vent_injuries, 'Injury', 'Injuries')} or "
            f"{rules.vent_flux} Flux.",
        ),
    )


def _vitality(tx: Transaction, for_gm: bool) -> Iterator[Topic]:
    rules = tx.the(VitalityOptions)
    if rules.at_will_revives:
        revives = "Any power may heal a character at 0 HP or less."
    else:
        revives = "To heal a character at 0 HP or less, an At-Will power needs Improved Healing."
    yield topic(
        "The tracks",
        paragraph(
            "Vitality",
            f"A new character has {rules.max_vitality} Vitality and {rules.max_resolve} Resolve.",
            "With both at 0, they are dead.",
        ),
        paragraph(
            "defeat",
            f"A defeat costs {rules.defeat_vitality} Vitality and {rules.defeat_resolve} Resolve, "
            "at most once in a combat.",
        ),
        paragraph(
            "Scenario Point",
            f"Between Scenarios, a Scenario Point restores {rules.per_point} Vitality or Resolve.",
        ),
        paragraph("heal", revives),
    )
    penalties = [_penalty(row) for row in rules.rows]
    if rules.sundered_penalty:
        penalties.append(Paragraph(text=f"A sundered defence is {rules.sundered_penalty} lower."))
    yield topic("Penalties, which add up", *penalties)


def _penalty(row: Row) -> Paragraph:
    effects = [label_of(name).lower() for name in row.penalties]
    if row.hp_percent:
        effects.append(f"−{row.hp_percent}% maximum HP")
    if row.healing_surges:
        effects.append(f"−{several(row.healing_surges, 'healing surge')}")
    threshold = f"{row.at} {titled(row.track)}"
    meanings = [f"{label_of(name)}: {MEANINGS[name]}" for name in row.penalties if name in MEANINGS]
    text = f"At {threshold} or less: {series(effects)}."
    return paragraph(threshold, text, note=" ".join(meanings))


def _milestones(tx: Transaction, for_gm: bool) -> Iterator[Topic]:
    rules = tx.the(MilestoneOptions)
    ending = f"The campaign ends with critical encounter number {rules.last_encounter}."
    yield topic(
        "Levels and powers",
        paragraph(
            "EXP",
            f"An encounter gives from {rules.least_exp} to {rules.most_exp} EXP, whether the party "
            "wins it or goes around it.",
        ),
        paragraph(
            "critical encounter",
            f"A critical encounter gives every PC {several(rules.levels_per_encounter, 'level')}.",
            ending if for_gm or tx.is_public(CRITICAL_PATH) else "",
        ),
        paragraph(
            "Power Pool",
            f"A power from a character’s Power Pool costs {rules.usual_cost} EXP, unless the GM "
            "has set another price.",
        ),
    )


def table_choices(tx: Transaction, ruleset: Ruleset) -> Topic:
    settings, sentences = tx.the(TableSettings), []
    if asked := [rule.label for rule in ruleset.rules if rule.name in settings.needs_approval]:
        sentences.append(f"The GM must approve {series(asked)}.")
    personal = (currency for currency in ruleset.currencies if not currency.of_table)
    if private := [c.label for c in personal if not tx.is_public(c)]:
        sentences.append(f"Other players do not see a character’s {series(private, 'or')}.")
    return topic("At this table", *(Paragraph(text=text) for text in sentences))


TOPICS: dict[str, Callable[[Transaction, bool], Iterator[Topic]]] = {
    "flux": _flux,
    "vitality": _vitality,
    "milestones": _milestones,
}
