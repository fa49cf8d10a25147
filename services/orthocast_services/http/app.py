"""The routes as one ASGI application."""

import asyncio
import json
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import Request
from starlette.routing import Match, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from orthocast.addresses import is_loopback_host
from orthocast.errors import AccessError, InputError, NotFoundError
from orthocast_services.http.exchange import Exchange
from orthocast_services.http.openapi import openapi_document
from orthocast_services.http.page import page_routes
from orthocast_services.http.replies import Reply, failure
from orthocast_services.http.resources import RESOURCE_ROUTES, ResourceRoute
from orthocast_services.http.verbs import VerbRoute, verb_routes
from orthocast_services.runtime.gate import Gate
from orthocast_services.runtime.process import Process


def api_routes() -> list[VerbRoute | ResourceRoute]:
    return [*verb_routes(), *RESOURCE_ROUTES]


def application(process: Process, threads: Executor) -> ASGIApp:
    api = api_routes()
    described = Reply(json.dumps(openapi_document(api)).encode())
    routes = [
        *(
            Route(_without_colons(each.path), _Gated(process, threads, each), methods=[each.method])
            for each in api
        ),
        Route("/openapi.json", described.response(), methods=["GET"]),
        *page_routes(process.settings),
    ]
    app = partial(_dispatch, routes)
    return app if process.settings.authenticates else partial(_only_from_here, process, app)


class _Segment(StringConvertor):
    regex = "[^/:]+"  # else `GET projects/a:translate` would ask for a project of that name


register_url_convertor("segment", _Segment())


def _without_colons(path: str) -> str:
    return path.replace("}", ":segment}")


async def _dispatch(routes: list[Route], scope: Scope, receive: Receive, send: Send) -> None:
    """Starlette's router would answer a wrong method in plain text, naming only one right one."""
    allowed: set[str] = set()
    for route in routes:
        match, found = route.matches(scope)
        if match is Match.FULL:
            return await route.handle({**scope, **found}, receive, send)
        if match is Match.PARTIAL:
            allowed.update(route.methods or ())
    reply = failure(NotFoundError("NO_SUCH_ROUTE", "/openapi.json lists the routes."))
    if methods := ", ".join(sorted(allowed)):
        reply = failure(InputError("WRONG_METHOD", f"This path takes {methods}."))
        reply = replace(reply, headers={"allow": methods})
    return await reply.response()(scope, receive, send)


@dataclass(frozen=True)
class _Gated:
    process: Process
    threads: Executor
    route: VerbRoute | ResourceRoute

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, route = Exchange(Request(scope, receive), send), self.route
        gate = Gate(
            self.process, route.message, lambda call, _: route.answer(exchange, call).parts()
        )
        serve = partial(exchange.serve, gate, route.messages(exchange))
        await asyncio.get_running_loop().run_in_executor(self.threads, serve)


async def _only_from_here(
    process: Process, app: ASGIApp, scope: Scope, receive: Receive, send: Send
) -> None:
    """An open server trusts whoever reaches it, and any web page can make a browser try."""
    headers = Request(scope).headers
    host = headers.get("host", "")
    own_origin = f"{scope['scheme']}://{host}"
    if not _is_loopback(own_origin) or headers.get("origin", own_origin) != own_origin:
        process.log.info("call", audit=True, code="PERMISSION_DENIED", reason="FOREIGN_ORIGIN")
        message = "A server without keys answers only its own page, at localhost."
        app = failure(AccessError("FOREIGN_ORIGIN", message)).response()
    await app(scope, receive, send)


def _is_loopback(origin: str) -> bool:
    try:
        return is_loopback_host(urlsplit(origin).hostname or "")
    except ValueError:
        return False
