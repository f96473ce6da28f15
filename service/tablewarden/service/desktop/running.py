"""What a launch asks of a Tablewarden that is already running."""

from contextlib import suppress

from aiohttp import ClientError, ClientSession, ClientTimeout

TIMEOUT = ClientTimeout(total=3)


async def version_at(address: str) -> str | None:
    """None if nothing answers there, or something else does."""
    with suppress(ClientError, TimeoutError, ValueError):
        async with ClientSession(timeout=TIMEOUT) as session:
            response = await session.get(f"{address}/healthz", allow_redirects=False)
            match await response.json():
                case {"service": "tablewarden", "version": str(version)}:
                    return version
    return None


async def ask_to_quit(address: str, ticket: str) -> None:
    """Signs in and presses Quit, as the page does. One that is stopping may not answer."""
    with suppress(ClientError, TimeoutError):
        async with ClientSession(
            address, timeout=TIMEOUT, headers={"Origin": address}, raise_for_status=True
        ) as session:
            entered = await session.post("/start/enter", data={"ticket": ticket})
            key = (await entered.json())["key"]
            await session.post("/start/quit", headers={"Authorization": f"Bearer {key}"})
