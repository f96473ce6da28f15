"""Amending a message as the service does."""

import json

from tablewarden.service.systems import profile_for, read_saved
from tablewarden.service.systems.readings import Amendment
from tests.systems.messages import updated


def amend(message, *amendments):
    """The message afterwards, and the advice."""
    amended = profile_for(message["_stats"]["systemId"]).amend(message, amendments)
    return updated(message, amended.update), amended.advice


def by_index(message):
    return {test.index: test for test in read_saved(message).tests}


def reroll(message, *faces, extra=0, index=0):
    """An amendment of a message's test to new faces, if any, keeping the highest."""
    test = by_index(message)[index]
    d20 = max(faces, default=test.d20)
    counted = min(test.most, max(test.least, d20)) - min(test.most, max(test.least, test.d20))
    return Amendment(
        index=index,
        faces=faces or test.faces,
        mode={0: test.mode, 1: "normal"}.get(len(faces), "advantage"),
        d20=d20,
        total=round(test.total + counted - test.extra + extra, 6),
        extra=extra,
    )


def spend(message, *faces, **how):
    return amend(message, reroll(message, *faces, **how))


def rolls(message):
    return [json.loads(each) if isinstance(each, str) else each for each in message["rolls"]]


def without_our_flag(message):
    flags = {name: flag for name, flag in message["flags"].items() if name != "tablewarden"}
    return message | {"flags": flags, "rolls": rolls(message)}


def check_amending(message):
    """Each test takes new dice and a bonus, once however often asked, and can be put back."""
    first = read_saved(message).tests
    profile = profile_for(message["_stats"]["systemId"])
    for test in first:
        earlier, _ = spend(message, 1, extra=-2, index=test.index)
        for faces, extra in [((20,), 0), ((), 8), ((4, 17), 3)]:
            to = reroll(message, *faces, extra=extra, index=test.index)
            after, advice = amend(message, to)
            read = by_index(after)
            now = read.pop(test.index)
            assert (now.faces, now.mode, now.d20, now.total) == (
                to.faces,
                to.mode,
                to.d20,
                to.total,
            )
            assert now.extra == extra
            assert list(read.values()) == [other for other in first if other is not test]
            assert profile.amend(after, [to]).update == {}
            assert amend(earlier, to) == (after, advice)
            back, advice = amend(after, reroll(message, index=test.index))
            assert (without_our_flag(back), advice) == (without_our_flag(message), ())
