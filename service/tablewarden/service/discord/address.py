"""A webhook's address: a secret, which no message here repeats."""

import re
from typing import Self

from pydantic import Field
from yarl import URL

from tablewarden.rules import Value

MAX_LENGTH = 500
API = URL("https://discord.com/api/v10")
"""Every request goes here, whichever of Discord's hosts was pasted."""

_HOST = re.compile(r"((www|ptb|canary)\.)?discord(app)?\.com")
_WEBHOOK = re.compile(r"/api(?:/v\d+)?/webhooks(?:/|$)")
_ID = r"[0-9]{15,20}"
_ID_AND_TOKEN = re.compile(rf"({_ID})/([A-Za-z0-9_-]{{20,200}})(?:/slack|/github)?/*")
_INVISIBLE = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]")

COPY_AGAIN = "In the channel’s settings, under Integrations → Webhooks, press Copy Webhook URL."


class DiscordError(Exception):
    """Something that the GM asked for cannot be done. The message is for them."""


class Address(Value, hide_input_in_errors=True):
    id: str
    token: str = Field(repr=False)
    thread: str = ""

    @classmethod
    def parse(cls, pasted: str) -> Self:
        """Raises `DiscordError`."""
        url = _discord_url(pasted)
        if url.path.startswith("/channels/"):
            raise _mistake("That is a link to a channel, and not a webhook’s address.")
        if not (start := _WEBHOOK.match(url.path)):
            raise _mistake("That is an address at Discord, but not a webhook’s.")
        if not (found := _ID_AND_TOKEN.fullmatch(url.path, start.end())):
            raise _mistake("That address is cut short, or has something added to it.")
        thread = url.query.get("thread_id", "")
        if "thread_id" in url.query and not re.fullmatch(_ID, thread):
            raise DiscordError(
                "What follows “thread_id=” must be the long number at the end of the thread’s link."
            )
        return cls(id=found[1], token=found[2], thread=thread)

    @property
    def url(self) -> URL:
        return API / "webhooks" / self.id / self.token


def _discord_url(pasted: str) -> URL:
    if len(pasted) > MAX_LENGTH:
        raise _mistake("That is too long to be a webhook’s address.")
    text = _INVISIBLE.sub("", pasted).strip("<>\"'`“”")
    if not text:
        raise _mistake("Paste the webhook’s address first.")
    try:
        url = URL(text if "://" in text else f"https://{text}")
    except ValueError:
        raise _mistake("That is not an address.") from None
    host = url.raw_host or ""
    if host == "discord.gg":
        raise _mistake("That is an invitation to a server, and not a webhook’s address.")
    if not _HOST.fullmatch(host) or url.explicit_port not in (None, 443) or url.user:
        raise _mistake("That address is not at discord.com, and Tablewarden posts nowhere else.")
    if url.scheme != "https":
        raise _mistake("A webhook’s address starts with https://.")
    return url


def _mistake(cause: str) -> DiscordError:
    return DiscordError(f"{cause} {COPY_AGAIN}")
