"""Addresses as people paste them. Nothing here makes a request."""

import pytest

from tablewarden.service.discord.address import Address, DiscordError
from tests.discord.mock import TOKEN

ID, THREAD = "123456789012345678", "987654321098765432"
PATH = f"/api/webhooks/{ID}/{TOKEN}"


@pytest.mark.parametrize(
    "pasted",
    [
        f"https://discord.com{PATH}",
        f"  https://discord.com{PATH}/ \n",
        f"<https://discordapp.com{PATH}>",
        f'"https://ptb.discord.com{PATH}\N{ZERO WIDTH SPACE}"',
        f"HTTPS://Canary.Discord.com:443{PATH}?wait=true#top",
        f"https://canary.discordapp.com/api/v9/webhooks/{ID}/{TOKEN}",
        f"discord.com{PATH}/github",
        f"https://discord.com/api/webhooks/{ID}/\n{TOKEN}",
    ],
)
def test_every_form_of_an_address_leads_to_one_place(pasted):
    address = Address.parse(pasted)

    assert str(address.url) == f"https://discord.com/api/v10/webhooks/{ID}/{TOKEN}"
    assert not address.thread and TOKEN not in repr(address)


def test_a_thread_is_kept():
    assert Address.parse(f"https://discord.com{PATH}/?thread_id={THREAD}").thread == THREAD


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        (" ", "Paste the webhook’s address first"),
        (f"http://discord.com{PATH}", "starts with https://"),
        (f"https://example.invalid{PATH}", "not at discord.com"),
        (f"https://discord.com.example.invalid{PATH}", "not at discord.com"),
        (f"https://notdiscord.com{PATH}", "not at discord.com"),
        (f"https://discord.com@example.invalid{PATH}", "not at discord.com"),
        (f"https://discord.com:8443{PATH}", "not at discord.com"),
        (f"https://127.0.0.1{PATH}", "not at discord.com"),
        (f"https://[{PATH}", "not an address"),
        (f"https://discord.com:x{PATH}", "not an address"),
        ("https://discord.gg/abcdef", "invitation"),
        (f"https://discord.com/channels/{ID}/{THREAD}", "link to a channel"),
        ("https://discord.com/app", "not a webhook’s"),
        (f"https://discord.com/api/webhooks/{ID}", "cut short"),
        (f"https://discord.com/api/webhooks/{ID}/{TOKEN[:9]}…", "cut short"),
        (f"https://discord.com{PATH}" * 2, "something added"),
        (f"https://discord.com{PATH}?thread_id=recaps", "thread_id="),
        ("x" * 501, "too long"),
    ],
)
def test_a_wrong_one_gets_its_cause_and_is_not_repeated(pasted, cause):
    with pytest.raises(DiscordError, match=cause) as refusal:
        Address.parse(pasted)

    assert TOKEN[:9] not in str(refusal.value)
