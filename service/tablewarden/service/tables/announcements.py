"""The card that an entry posts in the chat, and its summary.

Every browser gets both, so a summary is made only of the card's sentences and of public balances.
"""

from collections import Counter
from typing import NamedTuple

from tablewarden.rules import (
    EVERYONE,
    Character,
    Entry,
    Marked,
    Moved,
    Pool,
    Said,
    Session,
    State,
    capitalised,
    for_cause,
    joined,
    read_only,
    series,
)
from tablewarden.service.protocol.effects import Summary, SummaryLine
from tablewarden.service.storage.rows import Post


def post_of(said: list[Said], entry: Entry, before: State, after: State) -> Post | None:
    """An action gets one card, for its widest audience. The rest is in each user's own log."""
    said = [sentence for sentence in said if not _names_an_npc(sentence, after)]
    if not said:
        return None
    public = any(sentence.audience.users is None for sentence in said)
    audience = EVERYONE if public else said[0].audience
    told = [
        Told(sentence.party or (sentence.who,), phrases, sentence.currency)
        for sentence in said
        if (phrases := sentence.phrases_in_chat(audience))
    ]
    subjects = {who for each in told for who in each.subjects}
    speaker = subjects.pop() if len(subjects) == 1 else ""
    summary = Summariser(entry, before, after, speaker).summary(told)
    return Post(
        lines=tuple(joined(each.phrases) for each in told),
        audience=audience,
        speaker=speaker or None,
        summary=summary.model_dump(mode="json", exclude_defaults=True),
    )


def _names_an_npc(sentence: Said, state: State) -> bool:
    """Every browser gets a whispered card too, and players are to learn nothing of an NPC."""
    character = state.get(Character, sentence.who)
    return bool(character and character.kind == "npc" and sentence.audience != EVERYONE)


class Told(NamedTuple):
    """A sentence of the card, and the characters that it is about."""

    subjects: tuple[str, ...]
    phrases: list[str | Marked]
    currency: str

    def has(self, role: str) -> bool:
        return any(isinstance(part, Marked) and part.role == role for part in self.phrases)


class Gain(NamedTuple):
    pool: Pool
    cause: str
    points: int
    temporary: int
    lost: int


class Summariser:
    def __init__(self, entry: Entry, before: State, after: State, speaker: str) -> None:
        self._entry, self._speaker = entry, speaker
        self._before, self._tx = read_only(before), read_only(after)
        rulesets = self._tx.rulebook.on
        self._currencies = {each.name: each for rules in rulesets for each in rules.currencies}
        self._pools = [pool for rules in rulesets for pool in rules.pools]
        self._moves = [e for e in entry.events if isinstance(e, Moved) and self._is_public(e)]

    def _is_public(self, move: Moved) -> bool:
        currency = self._currencies.get(move.currency)
        exists = not move.who or self._tx.get(Character, move.who)
        return bool(currency and exists and self._tx.is_public(currency, move.who))

    def summary(self, told: list[Told]) -> Summary:
        """A gain is cut down to its points. Its cause goes to the head of the card if it can."""
        title, caption = self._session_title(), ""
        if title:
            told = told[1:]
        mentions = Counter(who for each in told for who in each.subjects)
        gains = [self._gain_in(each) if mentions[each.subjects[0]] == 1 else None for each in told]
        causes = {gain and gain.cause for gain in gains}
        if not title and len(causes) == 1 and gains[0]:
            title = "" if self._speaker else "The party"
            caption = capitalised(for_cause(gains[0].cause).strip())
        lines = [
            self._gain_line(each, gain, with_cause=not (title or caption))
            if gain
            else self._line(each)
            for each, gain in zip(told, gains, strict=True)
        ]
        return Summary(title=title, caption=caption, lines=self._with_balances(lines))

    def _session_title(self) -> str:
        """It stands for the first sentence of an entry that starts or ends a game session."""
        was, now = self._before.the(Session), self._tx.the(Session)
        if self._entry.undid or was.open == now.open:
            return ""
        return f"Session {now.number} began" if now.open else f"Session {now.number} ended"

    def _gain_in(self, told: Told) -> Gain | None:
        """Only if it is all that happened to the character's public balances."""
        if self._entry.undid or not told.has("gain"):
            return None
        who = told.subjects[0]
        moves = [move for move in self._moves if who and move.who == who]
        is_one_gain = len({(move.currency, move.cause) for move in moves}) == 1
        if not is_one_gain or any(move.flow not in ("gained", "lost") for move in moves):
            return None
        pool = next((p for p in self._pools if p.currency.name == told.currency), None)
        if pool is None or moves[0].currency != told.currency:
            return None
        return Gain(
            pool,
            moves[0].cause,
            points=sum(abs(move.amount) for move in moves),
            temporary=len(pool.deadlines(self._tx, who)) - len(pool.deadlines(self._before, who)),
            lost=sum(abs(move.amount) for move in moves if move.flow == "lost"),
        )

    def _gain_line(self, told: Told, gain: Gain, with_cause: bool) -> SummaryLine:
        """Such as "+1 point for Ana and Bo, temporary"."""
        end = ""
        if not self._speaker:
            is_everyone = set(told.subjects) == {pc.id for pc in self._tx.party()}
            names = sorted(map(self._tx.name, told.subjects))
            end += " for everyone" if is_everyone else f" for {series(names)}"
        if with_cause:
            end += for_cause(gain.cause)
        for points, kind in (gain.temporary, "temporary"), (gain.lost, "lost to the cap"):
            if points > 0:
                end += f", {kind}" if points == gain.points else f", {points} {kind}"
        return SummaryLine(
            strong=f"+{gain.pool.words(gain.points)}",
            end=end,
            currency=told.currency,
            icon=gain.pool.currency.icon,
            omits_speaker=bool(self._speaker),
        )

    def _line(self, told: Told) -> SummaryLine:
        phrases, currency = told.phrases, self._currencies.get(told.currency)
        if omits_speaker := self._starts_with_speaker(phrases):
            phrases = phrases[1:]
        at = next((at for at, part in enumerate(phrases) if _is_points(part)), len(phrases))
        start = joined(phrases[:at])
        return SummaryLine(
            start=capitalised(start.lstrip()) if omits_speaker else start,
            strong=joined(phrases[at : at + 1]),
            end=joined(phrases[at + 1 :]),
            currency=told.currency,
            icon=currency.icon if currency else "",
            omits_speaker=omits_speaker,
            is_note=told.has("note"),
        )

    def _starts_with_speaker(self, phrases: list[str | Marked]) -> bool:
        """As a word of its own, since a ruleset's sentence may start "{who}’s luck"."""
        first, *rest = phrases
        is_speaker = isinstance(first, Marked) and first.who and first.who == self._speaker
        return bool(is_speaker) and joined(rest).startswith(" ")

    def _with_balances(self, lines: list[SummaryLine]) -> tuple[SummaryLine, ...]:
        """If only one balance moved, and it is the speaker's, its first line says how."""
        moves = [move for move in self._moves if move.flow != "lost"]
        if len({(move.who, move.currency) for move in moves}) == 1:
            first = moves[0]
            was, now = first.balance - first.amount, moves[-1].balance
            at = next((n for n, line in enumerate(lines) if line.currency == first.currency), None)
            if first.who == self._speaker and was != now and at is not None:
                lines[at] = lines[at].model_copy(update={"balances": (was, now)})
        return tuple(lines)


def _is_points(phrase: str | Marked) -> bool:
    return isinstance(phrase, Marked) and phrase.role in ("points", "gain")
