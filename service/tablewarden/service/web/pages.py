"""The pages that a GM opens: the console and the review."""

from aiohttp import web

routes = web.RouteTableDef()
