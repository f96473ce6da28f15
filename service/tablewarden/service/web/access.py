"""The Access page: who can act as a GM, revoking them, and adding a browser or a phone."""

import asyncio
from ipaddress import ip_address, ip_network

from aiohttp import web
from yarl import URL

from tablewarden.service.address import is_local, is_loopback
from tablewarden.service.auth import sign_in_path
from tablewarden.service.review.formatting import Zone
from tablewarden.service.storage.access import LIFETIMES, revoked_with
from tablewarden.service.web import html
from tablewarden.service.web.files import asked_address
from tablewarden.service.web.sign_in import PageContext, for_gms

HOME_NETWORKS = (ip_network("192.168.0.0/16"), ip_network("10.0.0.0/8"))
"""The likelier first. The third private range is mostly containers', which no phone can reach."""

routes = web.RouteTableDef()


@routes.get("/t/{table}/access")
@routes.post("/t/{table}/access")
@for_gms
async def page(context: PageContext) -> web.Response:
    service, table, grant = context.service, context.table, context.grant
    make, code, link = (await context.request.post()).get("make"), "", ""
    asked = asked_address(context.request)
    for_phones = await asyncio.to_thread(phone_address, asked, service.settings.host)
    if make == "code":
        code = await asyncio.to_thread(service.access.issue, "code", table, by=grant.id)
    elif make == "link":
        path = await asyncio.to_thread(
            sign_in_path, service.access, [table], grant.label, grant.user, by=grant.id
        )
        link = str(for_phones or asked).rstrip("/") + path
    grants = await asyncio.to_thread(service.access.paired, table)
    live = service.registry.tables.get(table)
    return await html.page(
        "access.html",
        table=context.name,
        grants=[(each, revoked_with(each, grants)) for each in grants],
        own=grant.id,
        in_use={grant.id, *(peer.grant for peer in (live.peers if live else ()))},
        code=code,
        link=link,
        qr_code=await asyncio.to_thread(_qr_code, link) if link and for_phones else "",
        for_phones=for_phones,
        same_network=for_phones and is_local(for_phones),
        lifetimes=LIFETIMES,
        zone=Zone(context.zone),
    )


@routes.post("/t/{table}/revoke")
@for_gms
async def revoke(context: PageContext) -> web.Response:
    grant = str((await context.request.post()).get("grant", ""))
    await context.service.authenticator.revoke(context.table, grant)
    raise web.HTTPSeeOther("access")


def phone_address(asked: URL, listens_on: str) -> URL | None:
    """Where a phone can reach the service, if anywhere. To a phone, `localhost` is the phone."""
    if not (is_loopback(asked) or asked.host == "0.0.0.0"):
        return asked
    if listens_on != "0.0.0.0":
        return None
    own = [ip_address(each) for each in _own_addresses()]
    at_home = (each for network in HOME_NETWORKS for each in own if each in network)
    return next((asked.with_host(str(each)) for each in at_home), None)


def _own_addresses() -> list[str]:
    import ifaddr

    return [str(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]


def _qr_code(link: str) -> str:
    """As SVG, and dark on white in both themes, since some cameras read no other."""
    import segno

    return segno.make_qr(link).svg_inline(omitsize=True, light="#fff")
