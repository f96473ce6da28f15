"""The HTTP side: routes, the review and the console."""

from aiohttp import web

from tablewarden.service.service import Service

SERVICE = web.AppKey("service", Service)
