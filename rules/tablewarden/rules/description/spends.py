"""A ruleset file's spends, in plain sentences."""

from collections.abc import Iterator

from tablewarden.rules.description.context import Context, kinds, results
from tablewarden.rules.description.paragraphs import Paragraph, paragraph
from tablewarden.rules.file_sections import Effect, SpendSection
from tablewarden.rules.files.plans import name_of
from tablewarden.rules.pools import Pool

TARGETS = {
    "self": "",
    "ally": "It is for another PC.",
    "any": "It is for the spender or another PC.",
    "other": "It is for another character.",
}
EFFECTS: dict[Effect, str] = {
    "mythic": "The spender chooses the number, which is what the ability costs.",
    "complication": "The number chosen is the complication’s level.",
    "act_out_of_turn": "The spender acts now, just ahead of whoever’s turn it is.",
    "recall": "It restores one spell or one daily use.",
    "special": "The next roll is on the GM’s terms, and these points cannot help it.",
    "cheat_death": "It leaves the spender, or their companion, alive and stable.",
}


def spend_paragraphs(context: Context) -> Iterator[Paragraph]:
    for id, spend in context.definition.spend.items():
        pool = context.rules.pool(spend.pool)
        if pool.holder == "gm" and context.is_secret(pool):
            continue
        name = name_of(id, spend, context.amounts.number(spend.add) if spend.add else None)
        yield paragraph(
            name,
            *_price(context, name, spend, pool),
            *_effects(context, spend),
            *_restrictions(context, spend, pool),
            *_after_paying(context, spend),
            _approval(context, spend.command or id, spend) if pool.holder != "gm" else "",
            note=spend.help or spend.reminder,
        )


def _price(context: Context, name: str, spend: SpendSection, pool: Pool) -> Iterator[str]:
    amounts, id = context.amounts, context.definition.pool_id(spend.pool)
    cost, is_formula = amounts.points(spend.cost, pool), amounts.number(spend.cost) is None
    if str(spend.cost) == f"max(1, {id})":
        cost = f"all the {pool.many} that are left, and at least 1"
    costs = f"{name} costs the GM {cost}" if pool.holder == "gm" else f"{name} costs {cost}"
    if not spend.timing:
        yield f"{costs}."
    elif is_formula:
        yield f"{costs}, {spend.timing} {kinds(spend.condition)}."
    else:
        yield f"{costs} {spend.timing} {kinds(spend.condition)}."
    yield amounts.by_level(spend.cost)


def _after_paying(context: Context, spend: SpendSection) -> Iterator[str]:
    amounts = context.amounts
    if spend.paid_to and not context.is_secret(receiver := context.rules.pool(spend.paid_to)):
        holder = "the GM" if receiver.holder == "gm" else "the party"
        yield f"What is paid goes to {holder}, as {receiver.many}."
    if refund := spend.refund:
        if (chance := amounts.number(refund.chance)) is not None and chance <= 0:
            yield f"With {refund.name}, the cost may come back."
        else:
            most = amounts.words(refund.chance)
            yield f"{refund.name} gives the cost back on a d100 of {most} or less."


def _effects(context: Context, spend: SpendSection) -> Iterator[str]:
    words = context.amounts.words
    if spend.reroll:
        yield f"It rerolls, and keeps the {spend.reroll} result."
    if lift := spend.lift:
        yield f"New dice of {words(lift.at_most)} or less are worth {words(lift.by)} more."
    if spend.least:
        yield f"The new dice are worth at least {words(spend.least)}."
    if spend.advantage:
        yield "It gives advantage."
    if spend.add and (loss := context.amounts.loss(spend.add)):
        yield f"It lowers the total by {loss}."
    elif spend.add:
        yield f"It raises the total by {words(spend.add)}."
    if spend.hp and (loss := context.amounts.loss(spend.hp)):
        yield f"It lowers HP by {loss}."
    elif spend.hp:
        yield f"It raises HP by {words(spend.hp)}."
    if spend.risk:
        hp, mana = words(spend.risk.hp), words(spend.risk.mana)
        yield f"A failure costs HP equal to {hp} and mana equal to {mana}, and is rolled once more."
    if spend.effect:
        yield EFFECTS[spend.effect]


def _restrictions(context: Context, spend: SpendSection, pool: Pool) -> Iterator[str]:
    if pool.holder != "gm":
        yield TARGETS[spend.target]
    if result := results(spend.condition):
        yield f"The roll must be {result}."
    if spend.only_when_empty:
        yield f"All {context.rules.pool(spend.only_when_empty).many} must be spent first."
    if spend.final:
        yield "After that, only the GM can reroll that roll."
    elif spend.timing and spend.again:
        yield "One roll may take it more than once."
    if spend.exclusive:
        yield f"A roll takes only one bought {spend.exclusive}."
    if pool.limit and spend.limited == "counts":
        yield "It counts towards the spending limit, but the limit never stops it."
    elif pool.limit and not spend.limited:
        yield "The spending limit neither stops nor counts it."


def _approval(context: Context, verb: str, spend: SpendSection) -> str:
    rule = next(rule for rule in context.rules.rules if rule.name == f"{context.rules.name}.{verb}")
    if spend.approval and "cost" in rule.terms:
        return "The GM must approve it, and may set another cost."
    return context.approval(verb, always=spend.approval)
