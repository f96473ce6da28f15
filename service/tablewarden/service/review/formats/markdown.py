"""The recap, in the Markdown that Discord shows: headings and lists, and no tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from tablewarden.service.review.edition import Account, Moment, Place, Review
from tablewarden.service.review.job import Job
from tablewarden.service.review.text import one_line

DISCORD_LIMIT = 2_000

_MARKUP = re.compile(r"[\\`*_~|<>\[\]#]|&(?=#?\w+;)|^[-+=]|^\d+[.)](?= |$)")


def plain(text: str) -> str:
    """One line that shows as typed. A backslash does not stop a ping; a space of no width does."""
    line = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", one_line(text))
    return line.replace("@", "@\N{ZERO WIDTH SPACE}")


def document(job: Job) -> Iterator[str]:
    return (f"{line}\n" for line in lines(job))


def lines(job: Job) -> Iterator[str]:
    recap, zone = job.order.recap, job.zone
    yield f"# {plain(job.title)}"
    if recap.words:
        yield from ("", *map(plain, recap.words.splitlines()))
    yield from _section("## Highlights", map(_sentence, job.highlights()))
    for review in job.reviews():
        yield from ("", f"## {review.heading.title}", f"*{zone.when(review.start, review.end)}*")
        yield from _chapter(job, review)
    yield from ("", f"*{job.audience}. Times are in {plain(job.zone_name)}.*")


def _chapter(job: Job, review: Review) -> Iterator[str]:
    for currency, accounts in groupby(review.accounts, lambda account: account.currency):
        yield from _section(f"### {currency}", map(_account, accounts))
    carried = [
        f"**{plain(standing.who.name)}**: {plain('; '.join(standing.notes))}"
        for standing in review.standings
        if standing.notes
    ]
    carried += [f"Still to be played: {plain(text)}" for text in review.to_play]
    yield from _section("### Into next time", carried)
    told = (m for m in review.moments if job.order.recap.timeline and not m.quiet)
    for place, moments in groupby(told, lambda moment: moment.place):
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
    text = plain(" ".join(moment.lines))
    return f"~~{text}~~ (undone)" if moment.undone else text


def _account(account: Account) -> str:
    flows = {"gained": account.gained, "spent": account.spent, "expired": account.expired}
    parts = [f"{amount} {flow}" for flow, amount in flows.items() if amount]
    parts += [f"{account.adjusted:+} adjusted"] * bool(account.adjusted)
    parts += [f"{account.lost} lost to the cap"] * bool(account.lost)
    detail = f" ({', '.join(parts)})" if parts else ""
    return f"**{plain(account.who.name)}**: {account.opening} → {account.closing}{detail}"


def parts(all_lines: Iterable[str]) -> list[str]:
    """Messages that Discord accepts, split between lines, and never just after a heading."""
    messages: list[list[str]] = [[]]
    room = DISCORD_LIMIT
    for line in (piece for whole in all_lines for piece in _pieces(whole)):
        if _length(line) > room:
            heading = [messages[-1].pop()] if messages[-1][-1].startswith("#") else []
            messages.append(heading)
            room = DISCORD_LIMIT - sum(_length(each) + 1 for each in heading)
        messages[-1].append(line)
        room -= _length(line) + 1
    return [text for message in messages if (text := "\n".join(message).strip())]


def _length(text: str) -> int:
    """As JavaScript counts: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2


_PIECE = re.compile(r"(?:\\.|[^\\]){1,390}(?: |$)|(?:\\.|[^\\]){1,390}")


def _pieces(line: str) -> list[str]:
    """Each fits beside the longest heading. Breaks fall at spaces, and never inside an escape."""
    return [line] if _length(line) <= 1_500 else _PIECE.findall(line)
