"""The service's web pages: their routes, templates and static files."""

from aiohttp import web

from tablewarden.service.service import Service

SERVICE = web.AppKey("service", Service)
