"""The card that an entry posts in the chat, and its summary.

Every browser gets both, so a summary is made only of the card's sentences and of public balances.
"""

import re
from collections import Counter
from typing import NamedTuple

from tablewarden.rules import (
    EVERYONE,
    Character,
    Currency,
    Entry,
    Moved,
    Pool,
    Said,
    Session,
    State,
    capitalised,
    for_cause,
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
    told = [Told(s.party or (s.who,), line) for s in said if (line := s.in_chat(audience))]
    subjects = {who for each in told for who in each.subjects}
    speaker = subjects.pop() if len(subjects) == 1 else ""
    summary = Summariser(entry, before, after, speaker).summary(told)
    return Post(
        lines=tuple(each.text for each in told),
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
    text: str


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
            else self._line(each.text)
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
        """A sentence that does not give a gain's points and cause says something more."""
        gain = None if self._entry.undid else self._gain_of(told.subjects[0])
        if not gain or for_cause(gain.cause) not in told.text:
            return None
        amounts = gain.pool.words(gain.points), gain.pool.temporary_words(gain.points)
        return gain if any(words in told.text for words in amounts) else None

    def _gain_of(self, who: str) -> Gain | None:
        """Only if it is all that happened to the character's public balances."""
        moves = [move for move in self._moves if who and move.who == who]
        is_one_gain = len({(move.currency, move.cause) for move in moves}) == 1
        if not is_one_gain or any(move.flow not in ("gained", "lost") for move in moves):
            return None
        pool = next((p for p in self._pools if p.currency.name == moves[0].currency), None)
        if pool is None:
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
        text = strong = f"+{gain.pool.words(gain.points)}"
        if not self._speaker:
            is_everyone = set(told.subjects) == {pc.id for pc in self._tx.party()}
            names = sorted(map(self._tx.name, told.subjects))
            text += " for everyone" if is_everyone else f" for {series(names)}"
        if with_cause:
            text += for_cause(gain.cause)
        for points, kind in (gain.temporary, "temporary"), (gain.lost, "lost to the cap"):
            if points > 0:
                text += f", {kind}" if points == gain.points else f", {points} {kind}"
        return SummaryLine(text=text, strong=strong, icon=gain.pool.currency.icon)

    def _line(self, sentence: str) -> SummaryLine:
        """The card's head names the speaker. A sentence that names a currency gets its icon."""
        name = f"{self._tx.name(self._speaker)} " if self._speaker else ""
        if name and sentence.startswith(name):
            sentence = capitalised(sentence.removeprefix(name))
        for currency in self._currencies.values():
            if found := re.search(rf"(\d+ )?\b({self._names(currency)})\b", sentence):
                return SummaryLine(text=sentence, strong=found[0], icon=currency.icon)
        return SummaryLine(text=sentence)

    def _names(self, currency: Currency) -> str:
        """A pattern for what a currency's points are called."""
        pools = (pool for pool in self._pools if pool.currency is currency)
        names = (currency.label, *(name for pool in pools for name in (pool.many, pool.one)))
        return "|".join(map(re.escape, names))

    def _with_balances(self, lines: list[SummaryLine]) -> tuple[SummaryLine, ...]:
        """If only one balance moved, and it is the speaker's, its first line says how."""
        moves = [move for move in self._moves if move.flow != "lost"]
        if len({(move.who, move.currency) for move in moves}) == 1:
            first, icon = moves[0], self._currencies[moves[0].currency].icon
            was, now = first.balance - first.amount, moves[-1].balance
            at = next((at for at, line in enumerate(lines) if line.icon == icon), None)
            if first.who == self._speaker and was != now and at is not None:
                lines[at] = lines[at].model_copy(update={"balances": (was, now)})
        return tuple(lines)
