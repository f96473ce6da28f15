"""Requests to one webhook, and what Discord's answers mean.

aiohttp's errors quote the address, so none of them leaves this file, even as another's cause.
"""

import json
import time
from contextlib import suppress
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, Literal

import aiohttp
from yarl import URL

from tablewarden.service.discord.address import Address, DiscordError

CONNECT_SECONDS = 10
ANSWER_SECONDS = 20
LONGEST_LIMIT = 24 * 60 * 60
"""Seconds. A longer wait than this is taken for a mistake."""
MAX_THREAD_NAME = 100

PLAIN = {"allowed_mentions": {"parse": []}, "flags": 1 << 2}
"""No pings and no previews of links. An edit has to say so again."""

Outcome = Literal["failed", "unanswered", "limited", "gone", "refused", "missing"]
"""A request that `failed` did nothing, while an `unanswered` one may have. What is `gone` is the
webhook or its channel. What is `refused` or `missing` is one message."""

UNKNOWN_CHANNEL, NEEDS_THREAD = 10003, 220001
_ERRORS: dict[int, tuple[Outcome, str]] = {
    UNKNOWN_CHANNEL: ("gone", "Discord cannot find the webhook’s channel or thread."),
    10008: ("missing", "Someone has deleted the message in Discord."),
    10015: ("gone", "Discord says that the webhook has been deleted."),
    50027: ("gone", "Discord does not accept the webhook’s address. Part of it may be missing."),
    50083: ("refused", "Its thread is archived. Write something there, then try again."),
    160005: ("gone", "The webhook’s thread is locked."),
    200000: ("refused", "The server’s AutoMod blocked it."),
    240000: ("refused", "Discord blocked a link in it."),
}
_GATEWAY_TIMEOUTS = (504, 524)


class RequestError(DiscordError):
    def __init__(self, outcome: Outcome, cause: str, code: int = 0) -> None:
        super().__init__(cause)
        self.outcome, self.code = outcome, code


def new_session() -> aiohttp.ClientSession:
    """One for each request, so that a connection that went stale never casts doubt on a post."""
    return aiohttp.ClientSession()


class Client:
    """Every request raises `RequestError` unless it succeeded."""

    def __init__(self, address: Address, forum_post: str = "") -> None:
        self._address, self.forum_post = address, forum_post
        """The thread that was made because the webhook's channel is a forum."""
        self.limited_until = 0.0
        """When the wait ends that Discord's last answer asked for, if it asked for one."""

    async def describe(self) -> tuple[str, str]:
        """The webhook's name, and its channel's id."""
        webhook = await self._request("GET", self._address.url)
        return str(webhook.get("name") or ""), str(webhook.get("channel_id"))

    async def post(self, text: str, title: str) -> str:
        """Returns the message's id. In a forum, the first message starts a thread with `title`."""
        url, body = self._address.url % {"wait": "true"}, PLAIN | {"content": text}
        try:
            return str((await self._request("POST", self._in_thread(url), body))["id"])
        except RequestError as error:
            was_deleted = self.forum_post and error.code == UNKNOWN_CHANNEL
            if not (error.code == NEEDS_THREAD or was_deleted):
                raise
        name = title.strip()[: MAX_THREAD_NAME // 2] or "Tablewarden"  # An emoji may count as two.
        message = await self._request("POST", url, body | {"thread_name": name})
        self.forum_post = str(message.get("channel_id", ""))
        return str(message["id"])

    async def edit(self, message: str, text: str) -> None:
        await self._change("PATCH", message, PLAIN | {"content": text})

    async def delete(self, message: str) -> None:
        try:
            await self._change("DELETE", message)
        except RequestError as error:
            if error.outcome != "missing":
                raise

    async def _change(self, method: str, message: str, body: object = None) -> None:
        url = self._in_thread(self._address.url / "messages" / message)
        try:
            await self._request(method, url, body)
        except RequestError as error:
            if error.code == UNKNOWN_CHANNEL:  # The message went with its thread.
                error.outcome = "missing"
            raise

    def _in_thread(self, url: URL) -> URL:
        thread = self._address.thread or self.forum_post
        return url % {"thread_id": thread} if thread else url

    async def _request(self, method: str, url: URL, body: object = None) -> dict[str, Any]:
        try:
            async with (
                new_session() as session,
                session.request(
                    method,
                    url,
                    json=body,
                    allow_redirects=False,
                    headers={"User-Agent": f"DiscordBot (tablewarden, {version('tablewarden')})"},
                    timeout=aiohttp.ClientTimeout(
                        total=CONNECT_SECONDS + ANSWER_SECONDS,
                        connect=CONNECT_SECONDS,
                        sock_read=ANSWER_SECONDS,
                    ),
                ) as response,
            ):
                answer = _json_object(await response.read())
        except (aiohttp.ClientError, OSError) as error:
            problem = _network_problem(error)
        else:
            self.limited_until = _limited_until(response, answer)
            if response.status < HTTPStatus.MULTIPLE_CHOICES and (
                "id" in answer or method == "DELETE"
            ):
                return answer
            problem = _problem(response.status, answer)
        raise problem


def _json_object(body: bytes) -> dict[str, Any]:
    """Empty for an answer that comes from a proxy, and not from Discord's API."""
    with suppress(ValueError):
        if isinstance(answer := json.loads(body), dict):
            return answer
    return {}


def _limited_until(response: aiohttp.ClientResponse, answer: dict[str, Any]) -> float:
    headers, asked = response.headers, []
    if response.status == HTTPStatus.TOO_MANY_REQUESTS:
        asked = [answer.get("retry_after"), headers.get("Retry-After")]
    elif headers.get("X-RateLimit-Remaining") == "0":
        asked = [headers.get("X-RateLimit-Reset-After")]
    for seconds in asked:
        with suppress(ValueError):
            if float(str(seconds)) > 0:
                return time.time() + min(float(str(seconds)), LONGEST_LIMIT)
    return 0


def _network_problem(error: Exception) -> RequestError:
    if isinstance(error, aiohttp.ClientSSLError):
        advice = "Check this computer’s date, and any program that inspects its connections."
        return RequestError("failed", f"No secure connection to Discord could be made. {advice}")
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        advice = "Check that Tablewarden’s computer is online."
        return RequestError("failed", f"Discord cannot be reached. {advice}")
    return RequestError("unanswered", "Discord did not answer.")


def _problem(status: int, answer: dict[str, Any]) -> RequestError:
    code = answer["code"] if isinstance(answer.get("code"), int) else 0
    number = f"error {code or status}"
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RequestError("limited", "Discord has asked Tablewarden to slow down.")
    if code in _ERRORS:
        return RequestError(*_ERRORS[code], code)
    if status < HTTPStatus.MULTIPLE_CHOICES or status in _GATEWAY_TIMEOUTS:
        return RequestError("unanswered", "Discord did not confirm it.")
    if status < HTTPStatus.BAD_REQUEST:
        return RequestError("failed", "The answer was a redirect, which is never followed.")
    if status == HTTPStatus.NOT_FOUND or (answer and status in (401, 403)):
        return RequestError("gone", f"Discord no longer accepts the webhook ({number}).")
    if answer and status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return RequestError("refused", f"Discord refused it ({number}).", code)
    return RequestError("failed", f"Discord is having trouble ({number}).")
