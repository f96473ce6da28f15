"""Users' text stays text in every format, and the commands write what they promise."""

import csv
import html
import io
import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tablewarden.rules.audience import GM
from tablewarden.service.review.markdown import discord_messages, escape_markdown
from tests.harness import PROGRAM, tablewarden
from tests.review.tables import ALICE, FORMATS, Campaign, pc

AWKWARD = [
    "<script>alert(1)</script>",
    '"O\'Neil", &amp; co',
    "@everyone <@123> @here",
    "=1+1",
    "# **a** _b_ [c](d) `e` ||f|| ~~g~~ \\",
    "1. Zoë 🎲 שלום",
]


@pytest.fixture
async def awkward(tmp_path):
    async with Campaign(tmp_path, AWKWARD[0]) as campaign:
        cast = [pc(f"c{n}", name, "alice") for n, name in enumerate(AWKWARD)]
        await campaign.begin("surges", cast=cast)
        for n, name in enumerate(AWKWARD):
            await campaign.do("surges.complication", ALICE, who=f"c{n}", id="q", level=1, note=name)
            await campaign.do("approve", request="q", share=True, note=name)
        await campaign.do("note", note="a;=cmd|x\n\t@SUM(1)")
        yield campaign


def shown(text):
    """What a Markdown reader shows, failing on any markup."""
    rendered = MarkdownIt().enable("strikethrough").render(text).strip()
    inner = rendered.removeprefix("<p>").removesuffix("</p>")
    assert "<" not in inner
    return html.unescape(inner).replace("\N{ZERO WIDTH SPACE}", "")


@pytest.mark.parametrize("product", ["html", "session", "campaign", "composer"])
async def test_html_shows_text_as_typed(awkward, product):
    page = awkward.text(product, GM)

    assert "<script>alert" not in page
    assert all(name in html.unescape(page) for name in AWKWARD)


async def test_the_standalone_file_needs_nothing_else(awkward):
    page = awkward.text("html", whole=True)

    assert not re.search(r"<script|<link|<img|src=|url\(|href=\"[^#]", page)
    assert "@media print" in page


async def test_markdown_shows_text_as_typed_and_pings_nobody(awkward):
    recap = {"title": "@everyone: *night*", "words": "@here <@&12>"}
    text = awkward.text("md", recap=recap)
    page = html.unescape(MarkdownIt().render(text)).replace("\N{ZERO WIDTH SPACE}", "")

    assert page.startswith("<h1>@everyone: *night*</h1>\n<p>@here <@&12></p>")
    assert all(f"<strong>{name}</strong>" in page for name in AWKWARD)
    assert not re.search(r"@(everyone|here|&|\d)", text)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab1 .)-+=#*_`~<>[]()!&;\\@", min_size=1).map(lambda s: " ".join(s.split())))
def test_any_line_of_markdown_shows_as_typed(text):
    assert shown(escape_markdown(text)) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["🎲", "*", "word ", "é"]), st.integers(0, 4000))))
def test_parts_fit_discord_and_lose_nothing(runs):
    lines = [line for text, n in runs for line in ("### Scene 1", escape_markdown(text * n))]
    parts = discord_messages(lines)

    assert all(len(part.encode("utf-16-le")) <= 2 * 2000 for part in parts)
    assert "".join("".join(parts).split()) == "".join("".join(lines).split())
    assert not any(part.endswith("\\") for part in parts)


async def test_a_recap_opens_with_the_gms_title_words_and_highlights(awkward):
    chosen = awkward.latest(ALICE._replace(user=None)).moments[4]
    recap = {"title": "Fog", "words": "A night.", "highlights": [chosen.id], "timeline": False}

    text = awkward.text("md", recap=recap)

    assert text.startswith("# Fog\n\nA night.\n\n## Highlights\n- \\=1+1 spent 1 surge on a")
    assert "Scene" not in text


async def test_csv_has_a_row_for_each_entry_and_no_formula(awkward):
    text = awkward.text("csv", GM, whole=True)
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))

    assert text.startswith("\ufeffEntry,") and len(rows) == awkward.table.last
    assert {row["Character"].removeprefix("'") for row in rows} >= set(AWKWARD)
    for delimiter in ",;\t":  # Excel splits at the separator of the user's region.
        table = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        assert not [cell for row in table for cell in row if re.match(r"\s*[=+@-]", cell)]


async def test_json_is_versioned_and_keeps_text_exactly(awkward):
    data = json.loads(awkward.text("json", zone="Asia/Tokyo"))
    (chapter,) = data["chapters"]

    assert (data["format"], data["version"], data["table"]) == ("tablewarden-review", 1, AWKWARD[0])
    assert {balance["who"]["name"] for balance in chapter["balances"]} == set(AWKWARD)
    assert chapter["entries"][0]["at"] == "2025-03-01T21:02:00+09:00"


@pytest.mark.parametrize("kind", FORMATS)
async def test_the_command_writes_utf8_for_players_and_names_audience_and_zone(
    awkward, kind, monkeypatch, tmp_path
):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    export = ("export", "--data", tmp_path, "--format", kind, "--zone", "Europe/Paris")
    printed = tablewarden(*export, check=True).stdout
    tablewarden(*export, "--audience", "gm", "--output", tmp_path / "out", check=True)

    assert "Zoë 🎲 שלום" in printed and "Europe/Paris" in printed and "players" in printed.lower()
    assert "SUM" not in printed and "SUM" in (tmp_path / "out").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--session", "7"), "no game session “7”"),
        (("--zone", "Mars/Olympus"), "no time zone “Mars/Olympus”"),
        (("--table", "nope"), "no table “nope”"),
        (("--output", "missing/out.md"), "missing/out.md"),
    ],
)
async def test_the_command_names_what_is_wrong(awkward, tmp_path, arguments, message):
    done = tablewarden("export", "--data", tmp_path, *arguments, cwd=tmp_path)

    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


async def test_watch_follows_play_without_secrets_or_terminal_codes(campaign, tmp_path):
    await campaign.begin("surges", cast=[pc("ana", "Ana\x1b[2J", "alice")])
    command = [PROGRAM, "watch", "--data", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as watch:
        try:
            assert "Watching The Vale" in watch.stdout.readline()
            assert "Game session 1 began" in watch.stdout.readline()
            await campaign.do("note", note="Hush")
            await campaign.do("surges.extra_action", ALICE, who="ana")
            assert watch.stdout.readline().endswith("  Ana[2J spent 1 surge on an extra action.\n")
        finally:
            watch.terminate()


async def test_the_gms_own_words_keep_their_links_and_formatting(awkward):
    words = "**Bold**, [a map](https://example.com/a_b?c=1&d) and https://example.com/@gm\n\n- one"

    assert f"\n{words}\n" in awkward.text("md", recap={"words": words})


def test_a_long_paragraph_is_cut_only_between_messages_and_never_in_a_link():
    link = "[the old map](https://example.com/map)"
    parts = discord_messages(["# Fog", " ".join([link] * 100)])

    assert sum(part.count(link) for part in parts) == 100
    assert [part.count("\n") for part in parts] == [1, 0]


def test_an_address_in_a_players_words_is_no_link():
    assert not re.search(r"://|\.gg/", escape_markdown("https://example.com discord.gg/x"))


async def test_json_has_the_title_and_the_words(awkward):
    data = json.loads(awkward.text("json", recap={"title": "Fog", "words": "**A** night"}))

    assert (data["title"], data["words"]) == ("Fog", "**A** night")
