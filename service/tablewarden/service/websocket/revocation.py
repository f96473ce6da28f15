"""Taking access away: from the file of pairings, and from the sockets that are open."""

import asyncio

import structlog

from tablewarden.service.service import Service
from tablewarden.service.storage.access import Grant

log = structlog.get_logger()


async def revoke(service: Service, table: str, grant: str) -> None:
    """Revokes a token or cookie, with everything that it made."""
    _disconnect(service, table, await asyncio.to_thread(service.access.revoke, table, grant))


async def revoke_former_gms(service: Service, table: str, before: set[str], gms: set[str]) -> None:
    """Revokes whatever rests on a Foundry user who has been demoted or deleted."""
    revoked = await asyncio.to_thread(service.access.keep_only, table, gms, bool(before - gms))
    _disconnect(service, table, revoked)


def _disconnect(service: Service, table: str, revoked: list[Grant]) -> None:
    for grant in revoked:
        service.registry.expel(table, grant.id)
        log.info("revoked", table=table, kind=grant.kind, user=grant.user)
