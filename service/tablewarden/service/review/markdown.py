"""The recap, in the Markdown that Discord shows (no tables), and in parts that it accepts."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from tablewarden.service.review.formatting import one_line, printable
from tablewarden.service.review.job import Job
from tablewarden.service.review.model import Account, Moment, Place, Review

DISCORD_LIMIT = 2_000

_MARKUP = re.compile(r"[\\`*_~|<>\[\]#]|&(?=#?\w+;)|^[-+=]|^\d+[.)](?= |$)")

_PING_OR_ADDRESS = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=\w\.)(?=[a-z]+/)", re.IGNORECASE)
_PING = re.compile(r"(?<=<@)|(?<=@)(?=everyone|here)")
_BREAK = "\N{ZERO WIDTH SPACE}"
"""A backslash stops neither a ping nor a link."""


def escape_markdown(text: str) -> str:
    """One line that shows as typed."""
    line = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", one_line(text))
    return _PING_OR_ADDRESS.sub(_BREAK, line)


def _own_words(text: str) -> list[str]:
    """The GM's Markdown, with its links and formatting. It still pings nobody."""
    return [_PING.sub(_BREAK, printable(line)) for line in text.splitlines()]


def as_markdown(job: Job) -> Iterator[str]:
    return (f"{line}\n" for line in markdown_lines(job))


def markdown_lines(job: Job) -> Iterator[str]:
    recap, zone = job.request.recap, job.zone
    yield f"# {escape_markdown(job.title)}"
    if recap.words:
        yield from ("", *_own_words(recap.words))
    yield from _section("## Highlights", map(_sentence, job.highlights()))
    for review in job.reviews(latest_only=not recap.timeline):
        yield from ("", f"## {review.heading.title}", f"*{zone.when(review.start, review.end)}*")
        yield from _chapter(job, review)
    yield from ("", f"*{job.audience}. Times are in {escape_markdown(job.zone_name)}.*")


def _chapter(job: Job, review: Review) -> Iterator[str]:
    for (_, currency), accounts in groupby(review.accounts, lambda a: (a.currency_id, a.currency)):
        yield from _section(f"### {escape_markdown(currency)}", map(_account, accounts))
    carried = [
        f"**{escape_markdown(standing.who.name)}**: {escape_markdown('; '.join(standing.notes))}"
        for standing in review.carried.standings
        if standing.notes
    ]
    carried += [f"Still to be played: {escape_markdown(text)}" for text in review.carried.to_play]
    yield from _section("### Into next time", carried)
    shown = (m for m in review.moments if job.request.recap.timeline and not m.quiet)
    for place, moments in groupby(shown, lambda moment: moment.place):
        timed = (f"`{job.zone.time(moment.at)}` {_sentence(moment)}" for moment in moments)
        yield from _section(f"### {_named(place)}", timed)


def _section(heading: str, items: Iterable[str]) -> Iterator[str]:
    for place, item in enumerate(items):
        if not place:
            yield from ("", heading)
        yield f"- {item}"


def _named(place: Place) -> str:
    combat = f", combat {place.combat}, round {place.round}" if place.combat else ""
    return f"Scene {place.scene}{combat}"


def _sentence(moment: Moment) -> str:
    text = escape_markdown(" ".join(moment.lines))
    return f"~~{text}~~ (undone)" if moment.undone else text


def _account(account: Account) -> str:
    flows = {
        "gained": account.gained,
        account.spent_word: account.spent,
        "expired": account.expired,
    }
    parts = [f"{amount} {flow}" for flow, amount in flows.items() if amount]
    if account.adjusted:
        parts.append(f"{account.adjusted:+} adjusted")
    if account.lost:
        parts.append(f"{account.lost} lost to the cap")
    detail = f" ({', '.join(parts)})" if parts else ""
    return f"**{escape_markdown(account.who.name)}**: {account.opening} → {account.closing}{detail}"


LONG_LINE = 1_500
"""A shorter one is never cut."""
LEAST_PIECE = 1_100
"""Room for the longest `_UNIT`, even of emoji."""
_UNIT = re.compile(r"\\.|\[[^\]]{1,200}\]\(\S{1,300}\)|\*\*.{1,200}?\*\*|.", re.DOTALL)
"""What a cut must not fall inside: an escape, a link or bold words."""


def discord_messages(lines: Iterable[str]) -> list[str]:
    """Messages that Discord accepts, split between lines, and never just after a heading."""
    messages: list[list[str]] = [[]]
    space = DISCORD_LIMIT
    for line in lines:
        while _length(line) > space:
            full, moved = messages[-1], []
            if _length(line) > LONG_LINE and space >= LEAST_PIECE:
                cut = _cut(line, space)
                full.append(line[:cut])
                line = line[cut:]
            elif len(full) > 1 and full[-1].startswith("#"):
                moved.append(full.pop())
            messages.append(moved)
            space = DISCORD_LIMIT - sum(_length(each) + 1 for each in moved)
        messages[-1].append(line)
        space -= _length(line) + 1
    return [text for message in messages if (text := "\n".join(message).strip())]


def _length(text: str) -> int:
    """As JavaScript counts: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2


def _cut(line: str, space: int) -> int:
    """After the last space that fits or, in a line without any, as late as possible."""
    at_space = at_unit = 0
    for unit in _UNIT.finditer(line):
        space -= _length(unit[0])
        if space < 0:
            break
        at_unit = unit.end()
        if unit[0] == " ":
            at_space = at_unit
    return at_space or at_unit
