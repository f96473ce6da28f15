"""A server on loopback that answers as Discord's documentation says that its webhooks do.

It shares no code with the client, and can be told to refuse, fail or hang.
"""

import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import aiohttp
from aiohttp.abc import AbstractResolver

TOKEN = "zQ9secretTOKEN_" + "x-Y7" * 13
ROUTE = re.compile(r"/api/v10/webhooks/(\d+)/([\w-]+)(?:/messages/(\d+))?")


class NoLookUps(AbstractResolver):
    async def resolve(self, host, port=0, family=0):
        raise AssertionError(f"A test tried to look up {host}")

    async def close(self):
        pass


def sessions_to(port):
    """What takes the place of `client.new_session`. Its sessions reach that port, and no other."""

    async def to_loopback(request, send):
        assert str(request.url.origin()) == "https://discord.com"
        request.url = request.url.with_scheme("http").with_host("127.0.0.1").with_port(port)
        return await send(request)

    def new_session():
        connector = aiohttp.TCPConnector(resolver=NoLookUps())
        return aiohttp.ClientSession(connector=connector, middlewares=[to_loopback])

    return new_session


def error(status, code):
    return status, {"code": code, "message": "Refused"}, {}


def rate_limit(seconds):
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": False}
    return 429, body, {"Retry-After": int(seconds) + 1, "X-RateLimit-Scope": "user"}


@dataclass
class Hook:
    id: str
    channel: str
    forum: bool = False
    deleted: bool = False
    threads: dict = field(default_factory=dict)
    """Names, by id."""
    messages: dict = field(default_factory=dict)
    """By id, each with its `content` and `channel_id`."""

    @property
    def address(self):
        return f"https://discord.com/api/webhooks/{self.id}/{TOKEN}"

    @property
    def texts(self):
        """What the channel shows, but for the greetings of tests."""
        shown = [message["content"] for message in list(self.messages.values())]
        return [text for text in shown if not text.startswith("Tablewarden can")]


class Discord(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port, self.hooks = self.server_address[1], {}
        self.requests = []
        """Each one's time and method."""
        self.faults = []
        """What a client should never have sent."""
        self.script = deque()
        """What becomes of the next requests that write: an answer, "hang", "drop" or "swallow".

        A swallowed request is carried out, but never answered.
        """
        self.outage = None
        """The same, for every request until it is None again."""
        self.headers = {}
        self._ids, self._stopping = map(str, count(10**17)), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.shutdown()
        self.server_close()

    def new_hook(self, channel=None, **options):
        hook = Hook(next(self._ids), channel or next(self._ids), **options)
        return self.hooks.setdefault(hook.id, hook)

    def new_thread(self, hook, name):
        hook.threads[id := next(self._ids)] = name
        return id

    def answer(self, method, target, body):
        self.requests.append((time.monotonic(), method))
        fate = self.outage or (self.script.popleft() if self.script and method != "GET" else None)
        if fate == "swallow":
            self._carry_out(method, target, body)
        if fate in ("hang", "swallow"):
            self._stopping.wait()
        if isinstance(fate, str):
            return None
        return fate or self._carry_out(method, target, body)

    def _carry_out(self, method, target, body):
        url = urlsplit(target)
        query, route = dict(parse_qsl(url.query)), ROUTE.fullmatch(url.path)
        if not route:
            self.faults.append(f"{method} {url.path}")
            return error(404, 0)
        hook, thread = self.hooks.get(route[1]), query.get("thread_id")
        if hook is None or hook.deleted:
            return error(404, 10015)
        if route[2] != TOKEN:
            return error(401, 50027)
        if method == "GET":
            about = {"id": hook.id, "type": 1, "name": "Captain Hook", "channel_id": hook.channel}
            return 200, about | {"token": TOKEN}, {}
        if thread and thread not in hook.threads:
            return error(400, 10003)
        if method != "DELETE" and (refusal := self._check(body)):
            return refusal
        if method == "POST":
            return self._execute(hook, thread, body, query.get("wait") == "true")
        message = hook.messages.get(route[3])
        if message is None or message["channel_id"] != (thread or hook.channel):
            return error(404, 10008)
        if method == "DELETE":
            del hook.messages[route[3]]
            return 204, None, self.headers
        message["content"] = body["content"].strip()
        return 200, message, self.headers

    def _check(self, body):
        if body.get("allowed_mentions") != {"parse": []}:
            self.faults.append(f"It could ping: {body}")
        if not body["content"].strip():
            return error(400, 50006)
        if len(body["content"]) > 2000 or len(body.get("thread_name", "")) > 100:
            return error(400, 50035)
        return None

    def _execute(self, hook, thread, body, wait):
        if name := body.get("thread_name"):
            if thread or not hook.forum:
                return error(400, 220002 if thread else 220003)
            thread = self.new_thread(hook, name)
        if hook.forum and not thread:
            return error(400, 220001)
        id, content = next(self._ids), body["content"].strip()
        hook.messages[id] = {"id": id, "content": content, "channel_id": thread or hook.channel}
        return (200, hook.messages[id], self.headers) if wait else (204, None, self.headers)


class Handler(BaseHTTPRequestHandler):
    def _serve(self):
        if not self.headers["User-Agent"].startswith("DiscordBot ("):
            self.server.faults.append(self.headers["User-Agent"])
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if answer := self.server.answer(self.command, self.path, sent and json.loads(sent)):
            status, body, headers = answer
            data = (json.dumps(body) if isinstance(body, dict) else body or "").encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
