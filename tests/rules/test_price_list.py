from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablewarden.rules import Refusal
from tablewarden.rules.price_list import read_price_list


@pytest.mark.parametrize(
    "text",
    [
        "Rally, 4\nLongsword +2",
        "\ufeffRally\t4\r\n\r\nLongsword +2\t\r\n",
        "# Knight\n- Rally (4 EXP)\n- Longsword +2",
        "1. Rally: 4\n2. Longsword\xa0+2",
        '"Rally";"4"\n"Longsword +2";',
        "Knight powers\nCost,Notes,Power\n4.0,at level 3,Rally\n,,Longsword +2",
        "```\n| Power | Cost |\n|---|---|\n| Rally | 4 |\n| Longsword +2 | |\n```",
    ],
)
def test_a_list_reads_the_same_however_it_was_written(text):
    assert read_price_list(text) == [("Rally", 4, ""), ("Longsword +2", None, "")]


def test_an_item_link_gives_the_name_and_the_item():
    text = "@UUID[Item.a1]{Duck, Roll 2}, 4\nDash @UUID[Item.b2]"

    assert read_price_list(text) == [("Duck, Roll 2", 4, "Item.a1"), ("Dash", None, "Item.b2")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dash\nRally, 4.5", "Line 2: “4.5” is not a whole price"),
        ("Rally, 1,000", "Line 1: “1,000” is not a whole price"),
        ("Rally, -4", "Line 1: “-4” is not a whole price"),
        ("Rally, $4", "Line 1: it is not clear what the price is"),
        ("4, Rally", "Line 1: it is not clear what the price is"),
        ("Rally\t3\t4", "Line 1: it is not clear what the price is"),
        ("Power,Cost\nRally,n/a", "Line 2: “n/a” is not a whole price"),
        ("Power,Cost\nDuck, Roll,4", "Line 2: it has more cells"),
        ('Power,Cost\n"Duck\nRoll",4', "Line 2: a quoted cell does not end"),
        ("Dash, 2\nPower,Cost\nRally,4", "Line 2: the headings must come before"),
        ("Rally, 4\nTotal, 4", "Line 2: it looks like a total"),
        ("x" * 2_001, "Line 1: it is longer than"),
        ("Power,Cost", "from 1 to 1000 names, not 0"),
        ("a\n" * 1_001, "from 1 to 1000 names, not 1001"),
    ],
    ids=lambda value: value[:20],
)
def test_a_doubtful_line_is_named(text, message):
    with pytest.raises(Refusal) as refused:
        read_price_list(text)

    assert message in refused.value.message


PIECES = ["Power", "Cost", "Rally", "4", "٣", "²", "@UUID[", *'\t\r\n\0 ,;|"()[]{}-.']


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
def test_any_text_gives_names_or_a_refusal(text):
    with suppress(Refusal):
        assert all(name == name.strip() != "" for name, _, _ in read_price_list(text))
