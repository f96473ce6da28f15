"""The exports that are not pages: CSV, JSON, and the Markdown that Discord shows (no tables)."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from pydantic_core import to_jsonable_python

from tablewarden.rules import listed
from tablewarden.service.review.formatting import one_line
from tablewarden.service.review.model import Account, Moment, Place, Review
from tablewarden.service.review.reader import Job
from tablewarden.service.review.totals import Totals

JSON_VERSION = 1

COLUMNS = (
    *("Entry", "Time", "Time zone", "Audience", "Game session", "Scene", "Combat", "Round"),
    *("Character", "Acting user", "Kind", "Ruleset", "Rule", "What happened"),
    *("Currency", "Before", "After", "Reason", "Other balances"),
    *("Roll entry", "Request entry", "Undoes entry", "Undone"),
)


def _audience(job: Job) -> str:
    return "gm" if job.request.viewer.gm else "players"


def as_csv(job: Job) -> Iterator[str]:
    """Excel needs the byte order mark to read UTF-8."""
    yield "\N{BYTE ORDER MARK}" + _line(COLUMNS)
    for review in job.reviews():
        for moment in review.moments:
            yield _line(_row(job, review, moment))


def _row(job: Job, review: Review, moment: Moment) -> tuple[object, ...]:
    place, moves = moment.place, moment.moves
    first = moves[0] if moves else None
    ids = [moment.id, *(moment.links.get(name) for name in ("roll", "request", "original"))]
    own, *links = (id and f"#{id}" for id in ids)  # Excel would read "3-12" as a date.
    return (
        *(own, job.zone.stamp(moment.at), job.zone.name(moment.at), _audience(job)),
        *(review.heading.session, place.scene, place.combat, place.round),
        first.who.name if first else listed(who.name for who in moment.characters),
        *(moment.by, moment.kind, moment.ruleset, moment.rule, " ".join(moment.lines)),
        *((first.currency, first.before, first.after, first.cause) if first else (None,) * 4),
        listed(f"{m.who.name}: {m.currency} {m.before} → {m.after}" for m in moves[1:]),
        *(*links, "yes" if moment.undone else ""),
    )


def _line(cells: tuple[object, ...]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, cells))
    return line.getvalue()


def _as_text(cell: object) -> object:
    """Spreadsheets run a cell that starts like a formula. Where the list separator is a
    semicolon or a tab, a cell also starts after each of those, and after a line break."""
    return _FORMULA.sub(r"\g<0>'", cell) if isinstance(cell, str) else cell


_FORMULA = re.compile(r"""(?:^|[;\t\r\n])(?=[ "]*[=+\-@])""")


def as_json(job: Job) -> Iterator[str]:
    head = {
        "format": "tablewarden-review",
        "version": JSON_VERSION,
        "table": job.table,
        "audience": _audience(job),
        "time_zone": job.zone_name,
    }
    yield _dumped(job, head)[:-1] + ', "chapters": ['
    totals, comma = Totals(), "\n"
    for review in job.reviews():
        totals.add(review)
        chapter = {
            "title": review.heading.title,
            "session": review.heading.session,
            "start": review.start,
            "end": review.end,
            "balances": review.accounts,
            "requests": review.requests,
            "standings": review.standings,
            "to_play": review.to_play,
        }
        yield comma + _dumped(job, chapter)[:-1] + ', "entries": ['
        for place, moment in enumerate(review.moments):
            yield (",\n" if place else "\n") + _dumped(job, moment)
        yield "]}"
        comma = ",\n"
    sums = {"balances": list(totals.accounts.values()), "rerolls": list(totals.rerolls.values())}
    yield f'],\n"totals": {_dumped(job, sums)}}}\n'


def _dumped(job: Job, value: object) -> str:
    def published(item: Any) -> Any:
        """Times are written out, and what only serves a page is left out."""
        if isinstance(item, list):
            return [published(each) for each in item]
        if not isinstance(item, dict):
            return item
        return {
            key: job.zone.iso(each) if key in _TIMES and type(each) is float else published(each)
            for key, each in item.items()
            if not (key == "steps" and isinstance(each, list))
        }

    return json.dumps(published(to_jsonable_python(value)), ensure_ascii=False)


_TIMES = ("at", "asked_at", "start", "end")


DISCORD_LIMIT = 2_000

_MARKUP = re.compile(r"[\\`*_~|<>\[\]#]|&(?=#?\w+;)|^[-+=]|^\d+[.)](?= |$)")


def escape_markdown(text: str) -> str:
    """One line that shows as typed. A backslash does not stop a ping; a space of no width does."""
    line = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", one_line(text))
    return line.replace("@", "@\N{ZERO WIDTH SPACE}")


def as_markdown(job: Job) -> Iterator[str]:
    return (f"{line}\n" for line in markdown_lines(job))


def markdown_lines(job: Job) -> Iterator[str]:
    recap, zone = job.request.recap, job.zone
    yield f"# {escape_markdown(job.title)}"
    if recap.words:
        yield from ("", *map(escape_markdown, recap.words.splitlines()))
    yield from _section("## Highlights", map(_sentence, job.highlights()))
    for review in job.reviews():
        yield from ("", f"## {review.heading.title}", f"*{zone.when(review.start, review.end)}*")
        yield from _chapter(job, review)
    yield from ("", f"*{job.audience}. Times are in {escape_markdown(job.zone_name)}.*")


def _chapter(job: Job, review: Review) -> Iterator[str]:
    for (_, currency), accounts in groupby(review.accounts, lambda a: (a.currency_id, a.currency)):
        yield from _section(f"### {currency}", map(_account, accounts))
    carried = [
        f"**{escape_markdown(standing.who.name)}**: {escape_markdown('; '.join(standing.notes))}"
        for standing in review.standings
        if standing.notes
    ]
    carried += [f"Still to be played: {escape_markdown(text)}" for text in review.to_play]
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
    flows = {"gained": account.gained, "spent": account.spent, "expired": account.expired}
    parts = [f"{amount} {flow}" for flow, amount in flows.items() if amount]
    if account.adjusted:
        parts.append(f"{account.adjusted:+} adjusted")
    if account.lost:
        parts.append(f"{account.lost} lost to the cap")
    detail = f" ({', '.join(parts)})" if parts else ""
    return f"**{escape_markdown(account.who.name)}**: {account.opening} → {account.closing}{detail}"


def discord_messages(all_lines: Iterable[str]) -> list[str]:
    """Messages that Discord accepts, split between lines, and never just after a heading."""
    messages: list[list[str]] = [[]]
    space = DISCORD_LIMIT
    for line in (piece for whole in all_lines for piece in _pieces(whole)):
        if _length(line) > space:
            heading = [messages[-1].pop()] if messages[-1][-1].startswith("#") else []
            messages.append(heading)
            space = DISCORD_LIMIT - sum(_length(each) + 1 for each in heading)
        messages[-1].append(line)
        space -= _length(line) + 1
    return [text for message in messages if (text := "\n".join(message).strip())]


def _length(text: str) -> int:
    """As JavaScript counts: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2


_PIECE = re.compile(r"(?:\\.|[^\\]){1,390}(?: |$)|(?:\\.|[^\\]){1,390}")


def _pieces(line: str) -> list[str]:
    """Each fits beside the longest heading. Breaks fall at spaces, and never inside an escape."""
    return [line] if _length(line) <= 1_500 else _PIECE.findall(line)
