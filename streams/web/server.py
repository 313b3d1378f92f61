"""Listens for HTTP on the worker's event loop. Every request passes the guard before anything reads it."""

import errno
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware
from prometheus_client.aiohttp import make_aiohttp_handler

from streams.errors import UserError
from streams.web.api import INTERNAL, PUBLIC
from streams.web.calls import Call
from streams.web.errors import ApiError, json_response, unavailable
from streams.web.guard import BROWSER_RULES, Guard, Role
from streams.web.openapi import specification
from streams.web.operations import MAX_BODY_BYTES, Operation
from streams.web.page import page_files, serve_file
from streams.web.peers import Peers
from streams.web.settings import FIRST_PORT, WebSettings
from streams.worker.service import Service

log = logging.getLogger(__name__)

_SPARE_PORTS = 100
_ROLE = web.RequestKey("role", Role)


@dataclass(frozen=True)
class Server:
    url: str
    """Where other workers reach this one."""
    stop: Callable[[], Awaitable[None]]


async def start(service: Service, settings: WebSettings) -> Server:
    log.addFilter(_not_about_malformed_http)
    # No access log: its lines would name users.
    runner = web.AppRunner(
        _application(service, settings),
        access_log=None,
        logger=log,
        max_line_size=MAX_BODY_BYTES,
        shutdown_timeout=0.5,
    )
    await runner.setup()
    try:
        return Server(settings.url_at(await _listen(runner, settings)), runner.cleanup)
    except BaseException:
        await runner.cleanup()
        raise


def _not_about_malformed_http(record: logging.LogRecord) -> bool:
    """aiohttp would log the bytes that it cannot parse, which may be a token or the tail of a draft."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )


async def _listen(runner: web.AppRunner, settings: WebSettings) -> int:
    for port in [settings.port] if settings.port else range(FIRST_PORT, FIRST_PORT + _SPARE_PORTS):
        try:
            await web.TCPSite(runner, settings.host, port, backlog=1024).start()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                place = f"{settings.host!r}, port {port}"
                raise UserError(
                    f"Cannot listen on {place} ({error.strerror}); change --host or --port."
                ) from None
        else:
            return port
    raise UserError(f"Port {port} is in use; stop what listens there or choose another with --port.")


def _application(service: Service, settings: WebSettings) -> web.Application:
    peers = Peers(settings, service.peer_urls)
    spec = specification(PUBLIC, guarded=settings.admin_token is not None)

    async def alive(request: web.Request) -> web.Response:
        return json_response({"alive": True})

    async def ready(request: web.Request) -> web.Response:
        if not service.ready:
            raise unavailable("This worker is not serving yet.")
        return json_response({"ready": True})

    async def openapi(request: web.Request) -> web.Response:
        return json_response(spec)

    routes: list[tuple[str, str, Role, Handler]] = [
        ("GET", "/healthz", Role.ANYONE, alive),
        ("GET", "/readyz", Role.ANYONE, ready),
        ("GET", "/metrics", Role.ANYONE, make_aiohttp_handler(service.registry)),
        ("GET", "/openapi.json", Role.ADMIN, openapi),
        *(("GET", path, Role.ADMIN, serve_file(file)) for path, file in page_files().items()),
        *(
            (each.method, each.route, each.role, _handler(each, service, peers))
            for each in (*PUBLIC, *INTERNAL)
        ),
    ]
    gate = _gate(Guard(settings), {handler: role for _, _, role, handler in routes})
    application = web.Application(client_max_size=MAX_BODY_BYTES, middlewares=[gate])
    application.add_routes(web.route(method, path, handler) for method, path, _, handler in routes)
    application.on_cleanup.append(lambda _: peers.close())
    return application


def _handler(operation: Operation, service: Service, peers: Peers) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        arguments = await operation.arguments(request)
        answer = await operation.handler(Call(service, peers, request[_ROLE]), *arguments)
        return json_response(answer, getattr(answer, "http_status", 200))

    return handle


def _gate(guard: Guard, roles: dict[Handler, Role]) -> Middleware:
    @web.middleware
    async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            # What has no route is an error, which any holder of a token may see.
            request[_ROLE] = guard.admit(request, roles.get(request.match_info.handler, Role.SERVING))
            response = await handler(request)
        except Exception as error:
            response = _explain(error, request).response()
        response.headers.update(BROWSER_RULES)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return gate


def _explain(error: Exception, request: web.Request) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, web.HTTPMethodNotAllowed):
        allowed = error.headers["Allow"]
        return ApiError(405, f"This path takes only {allowed}.", headers={"Allow": allowed})
    if isinstance(error, web.HTTPNotFound):
        return ApiError(404, "There is no such path; /openapi.json lists them.")
    # The route's pattern, because the path may name a user.
    log.exception("Failed to answer %s %s.", request.method, request.match_info.route.resource)
    return ApiError(500, "The worker failed to answer; its log says why.")
