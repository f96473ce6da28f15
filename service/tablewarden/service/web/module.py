"""The Foundry module, served for installing."""

from aiohttp import web

routes = web.RouteTableDef()
