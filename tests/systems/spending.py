"""Amending a message as the service does."""

import json

from tablewarden.rules.dice import total_of
from tablewarden.service.systems import profile_for, read_saved
from tablewarden.service.systems.cards import CardEditor
from tablewarden.service.systems.markup import parse, serialise
from tablewarden.service.systems.readings import Amendment
from tests.systems.messages import updated


def amend(message, *amendments):
    """The message afterwards, and the advice."""
    amended = CardEditor(profile_for(message["_stats"]["systemId"]).cards, message).amend(
        amendments
    )
    return updated(message, amended.update), amended.advice


def by_index(message):
    return {test.index: test for test in read_saved(message).tests}


def brief(test):
    """A d20 test's faces, which of them it keeps, the kept face, and its total."""
    (group,) = test.groups
    return tuple(map(group.shown, group.dice)), group.keep, group.shown(*group.kept), test.total


def amendment(test, groups, extra=0):
    gain = total_of(groups, test.best) - total_of(test.groups, test.best)
    total = round(test.total + gain - test.extra + extra, 6)
    return Amendment(index=test.index, groups=groups, total=total, extra=extra)


def reroll(message, *faces, extra=0, index=0):
    """An amendment of a message's d20 test to new faces, if any, keeping the highest."""
    test = by_index(message)[index]
    (group,) = test.groups
    if faces:
        dice = [[face, face] if group.is_replaced(face) else [face] for face in faces]
        group = group.with_dice(dice, keep="highest" if len(faces) > 1 else None)
    return amendment(test, (group,), extra)


def spend(message, *faces, **how):
    return amend(message, reroll(message, *faces, **how))


def rolls(message):
    return [json.loads(each) if isinstance(each, str) else each for each in message["rolls"]]


def respelled(message):
    """An edited card has its HTML in one spelling, such as `<hr />` for `<hr>`."""
    texts = {key: serialise(parse(message[key])) for key in ("content", "flavor") if key in message}
    return message | texts


def without_our_flag(message):
    flags = {name: flag for name, flag in message["flags"].items() if name != "tablewarden"}
    return respelled(message) | {"flags": flags, "rolls": rolls(message)}


def check_amending(message):
    """Each test takes new dice and a bonus, once however often asked, and can be put back."""
    first = read_saved(message).tests
    profile = profile_for(message["_stats"]["systemId"])
    for test in (each for each in first if each.kind != "damage"):
        earlier, _ = spend(message, 1, extra=-2, index=test.index)
        for faces, extra in [((20,), 0), ((), 8), ((4, 17), 3)]:
            to = reroll(message, *faces, extra=extra, index=test.index)
            after, advice = amend(message, to)
            read = by_index(after)
            now = read.pop(test.index)
            assert (now.groups, now.total, now.extra) == (to.groups, to.total, extra)
            assert list(read.values()) == [other for other in first if other is not test]
            assert CardEditor(profile.cards, after).amend([to]).update == {}
            later, same_advice = amend(earlier, to)
            assert (respelled(later), same_advice) == (respelled(after), advice)
            back, advice = amend(after, reroll(message, index=test.index))
            assert (without_our_flag(back), advice) == (without_our_flag(message), ())
