"""A ruleset file's pools, gains and bargains, in plain sentences."""

from collections.abc import Iterator

from tablewarden.rules.description.built_ins import BUILT_INS
from tablewarden.rules.description.context import Context, kinds, results
from tablewarden.rules.description.paragraphs import Paragraph, Topic, paragraph, topic
from tablewarden.rules.description.spends import spend_paragraphs
from tablewarden.rules.file_sections import TESTS, BargainSection, GainSection, When
from tablewarden.rules.limits import PERIODS
from tablewarden.rules.pools import Pool, Temporary
from tablewarden.rules.words import duration, series, several, shown, titled

HOLDERS = {"pc": "Each PC", "party": "The party", "gm": "The GM"}
MOMENTS: dict[When, str] = {
    "session_start": "when a game session starts",
    "scene_end": "when a scene ends",
    "session_end": "when a game session ends",
    "combat_end": "when a combat ends",
    "new_level": "when a PC gains a level",
    "dropped": "when a PC drops to 0 HP",
    "short_rest": "when the party takes a short rest",
    "long_rest": "when the party takes a long rest",
}
OWN_MOMENTS: dict[When, str] = MOMENTS | {
    "new_level": "when they gain a level",
    "dropped": "when they drop to 0 HP",
    "short_rest": "when they take a short rest",
    "long_rest": "when they take a long rest",
}


def file_topics(context: Context) -> Iterator[Topic]:
    definition, rules = context.definition, context.rules
    pools = [pool for pool in rules.pools if not context.is_secret(pool)]
    gains = [gain for gain in definition.gain if _is_told(context, gain)]
    awards = [Paragraph(text=text) for pool in pools for text in _awards(context, pool)]
    bargains = [_bargain(context, *each) for each in definition.bargain.items()]
    yield topic("Points", *(paragraph(p.many, *_pool(context, p)) for p in pools))
    yield topic("Gaining", *(_gain(context, gain) for gain in gains), *awards, *bargains)
    yield topic("Spending", *spend_paragraphs(context))
    if definition.built_in:
        yield BUILT_INS[definition.built_in](context)
    yield topic("Dice", *_dice(context))
    if context.for_gm:
        yield topic("For the GM", *(Paragraph(text=text) for text in _settings(context)))


def _pool(context: Context, pool: Pool) -> Iterator[str]:
    section, amounts = context.rules.section(pool), context.amounts
    holder, name = HOLDERS[pool.holder], pool.many
    if section.sheet:
        yield f"{holder} has {name}, as their character sheet shows."
    else:
        yield f"{holder} has {name}, starting at {amounts.words(section.start)}."
        yield amounts.by_level(section.start)
    if pool.holder == "party":
        yield "Any PC may spend from this pool."
    if section.cap:
        yield f"The cap is {amounts.words(section.cap)}."
        yield amounts.by_level(section.cap)
    if (limit := section.limit) and pool.holder != "gm":
        yield f"In one {PERIODS[limit.per]}, a character may spend {amounts.words(limit.points)}."
        yield amounts.by_level(limit.points)
    if section.temporary:
        yield from _temporary(section.temporary)
    if section.debt:
        yield f"A balance below 0 is {section.debt}, which gains pay off first."
    if section.part_of:
        yield f"It counts towards {section.part_of}."
    if section.gifts and pool.holder == "pc":
        yield f"A PC may give {pool.many} to another PC."
        yield context.approval("give")
    if not context.is_shared(pool):
        is_own = pool.holder == "pc"
        yield "Other players do not see the balance." if is_own else "Players do not see this pool."


def _temporary(temporary: Temporary) -> Iterator[str]:
    if temporary.overflow:
        yield "A gain past the cap becomes temporary points, up to the same cap again."
    if temporary.ends_with_scene:
        yield f"A temporary point lasts {duration(temporary.seconds)}, or until the scene ends."
    else:
        yield f"A temporary point lasts {duration(temporary.seconds)}."
    first = "the oldest" if temporary.first == "oldest" else "the one that ends soonest"
    yield f"Temporary points are spent first, starting with {first}."


def _is_told(context: Context, gain: GainSection) -> bool:
    is_on = not gain.option or context.options[gain.option]
    return (is_on or context.for_gm) and not context.is_secret(context.rules.pool(gain.pool))


def _gain(context: Context, gain: GainSection) -> Paragraph:
    pool = context.rules.pool(gain.pool)
    holder = "Each character" if gain.everyone and pool.holder == "pc" else HOLDERS[pool.holder]
    if gain.minutes:
        holder = "A PC whom the GM picks" if pool.holder == "pc" else holder
        moment = f"after every {several(gain.minutes, 'minute')} of play"
    else:
        moment = _moment(gain, is_own=pool.holder == "pc")
    sentences = [_change(context, gain, holder, moment), context.amounts.by_level(gain.amount)]
    is_picked = gain.minutes and pool.holder == "pc"
    if (gain.ask or gain.minutes) and not is_picked:
        sentences.append("The GM is asked first.")
    if gain.option and context.for_gm:
        sentences.append(f"This happens only while “{context.option_name(gain.option)}” is on.")
    return paragraph("", *sentences)


def _moment(gain: GainSection, is_own: bool) -> str:
    """A PC's own pool follows what they do, and a shared pool what any PC does."""
    if gain.when != "roll":
        return (OWN_MOMENTS if is_own else MOMENTS)[gain.when]
    result, kind = results(gain.condition), kinds(gain.condition)
    if not result:
        return f"when they make {kind}" if is_own else f"when a PC makes {kind}"
    rolled = result if set(gain.condition.kind) == set(TESTS) else f"{result} on {kind}"
    return f"when they roll {rolled}" if is_own else f"when a PC rolls {rolled}"


def _change(context: Context, gain: GainSection, holder: str, moment: str) -> str:
    pool, amounts, amount = context.rules.pool(gain.pool), context.amounts, gain.amount
    number = amounts.number(amount)
    moment = f" {moment}" if number is not None or amount.dice else f", {moment}"
    if not gain.add:
        change = "is set to" if gain.set else "is raised to"
        balance = f"{holder}’s balance of {pool.many}"
        if gain.minutes and pool.holder == "pc":
            balance = f"The GM picks a PC, whose balance of {pool.many}"
        return f"{balance} {change} {amounts.words(amount)}{moment}."
    if number is not None and number < 0:
        return f"{holder} loses {pool.words(-number)}{moment}."
    if loss := amounts.loss(amount):
        return f"{holder} loses {pool.many} equal to {loss}{moment}."
    return f"{holder} gains {amounts.points(amount, pool)}{moment}."


def _awards(context: Context, pool: Pool) -> Iterator[str]:
    section = context.rules.section(pool)
    reasons, once = ([f"“{titled(r)}”" for r in each] for each in (section.reasons, section.once))
    if reasons:
        yield f"The GM awards {pool.many} for {series(reasons, 'or')}."
    if section.personal:
        own = series(heading.lower() for heading in section.personal.values())
        yield f"Players list their characters’ own {own}, and claim each from there."
    if once:
        yield f"A character is awarded {pool.many} only once for {series(once, 'or')}."


def _bargain(context: Context, id: str, bargain: BargainSection) -> Paragraph:
    pool, name = context.rules.pool(bargain.pool), bargain.name or titled(id)
    reward, refusal = (context.amounts.points(n, pool) for n in (bargain.reward, bargain.refusal))
    return paragraph(
        name,
        f"The GM offers {name}, which gains {reward} if accepted and costs {refusal} if refused.",
        note=bargain.help,
    )


def _dice(context: Context) -> Iterator[Paragraph]:
    definition = context.definition
    spends, gains = definition.spend.values(), definition.gain
    if any(spend.timing for spend in spends) or any(gain.when == "roll" for gain in gains):
        dice = series((f"d{sides}" for sides in definition.dice), "or")
        better = "Lower is better." if definition.under else ""
        yield paragraph("", f"These rules are for tests that are rolled with {dice}.", better)


def _settings(context: Context) -> Iterator[str]:
    definition = context.definition
    if definition.system:
        yield f"These rules suit the game system {definition.system}."
    if definition.replaces:
        yield f"They cannot be on together with {series(definition.replaces, 'or')}."
    for pool in context.rules.pools:
        if path := context.rules.section(pool).sheet:
            yield f"The sheet keeps {pool.many} at {path}."
    for id, value in context.options.items():
        yield f"The option “{context.option_name(id)}” is set to {shown(value)}."
