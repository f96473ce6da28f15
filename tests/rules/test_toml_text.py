"""Text that was pasted from a word processor, a web page or a chat."""

import pytest

from tablewarden.rules import BadScenarioError, Refusal, Scenario, read_ruleset


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ('id = "grit"\r\nname = “Grit”', r"line 2, column 8\)\. Type a straight quote"),
        ('id =\N{NO-BREAK SPACE}"grit"', r"line 1, column 5\)\. Type a plain space"),
        ('```toml\nid = "grit"\n```', r"line 1, column 1\)\. Remove the backticks"),
        ('name = "“Grit”" and more', r"line 1, column 17\)\.$"),
        ('id = "grit"\nname = [', r"line 2, the end\)\.$"),
    ],
)
def test_a_stray_character_is_named_in_both_kinds_of_file(text, ending):
    with pytest.raises(Refusal, match=ending):
        read_ruleset(text)
    with pytest.raises(BadScenarioError, match=ending):
        Scenario(text)
