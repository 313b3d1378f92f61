"""Timed requests for lists, and a server with no model that answers them, as the peer."""

import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context

import msgspec
import numpy as np
import uvloop
from aiohttp import web

from streams.processes import LOOPBACK, free_port
from tests.running import eventually, fetch

REQUESTS_PER_SECOND = 100
_PATH = "/api/v1/recommendations"
_HEAD = f"POST {_PATH} HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Type: application/json\r\nContent-Length: "
_LENGTH = re.compile(rb"Content-Length: (\d+)")


def delays_of(port: int, bodies: list[bytes]) -> np.ndarray:
    """In milliseconds, each from when it was due, so that a stall counts against all that it holds up.

    On a bare socket, because `http.client` itself takes a fifth of the time that is being measured.
    """
    requests = [f"{_HEAD}{len(body)}\r\n\r\n".encode() + body for body in bodies]
    delays, answers = [], []
    with socket.create_connection((LOOPBACK, port)) as connection:
        started = time.perf_counter()
        for number, request in enumerate(requests):
            due = started + number / REQUESTS_PER_SECOND
            time.sleep(max(0, due - time.perf_counter()))
            connection.sendall(request)
            answers.append(_read_body(connection))
            delays.append(1000 * (time.perf_counter() - due))
    for fresh in map(msgspec.json.decode, answers):
        assert fresh["items"] and not fresh["degraded"], fresh
    return np.array(delays)


@contextmanager
def bare_server() -> Iterator[int]:
    """The port of aiohttp on uvloop, as in a worker, with a fixed answer."""
    port = free_port()
    server = get_context("spawn").Process(target=_serve, args=(port,))
    server.start()
    try:
        eventually(lambda: fetch(f"http://{LOOPBACK}:{port}/")[0])
        yield port
    finally:
        server.kill()


def _read_body(connection: socket.socket) -> bytes:
    received = b""
    while part := connection.recv(65_536):
        head, _, body = (received := received + part).partition(b"\r\n\r\n")
        if body and len(body) == int(_LENGTH.findall(head)[0]):
            return body
    raise ConnectionError("The server hung up.")


def _serve(port: int) -> None:
    async def answer(request: web.Request) -> web.Response:
        await request.read()
        return web.json_response({"items": ["python"] * 10, "degraded": False})

    application = web.Application()
    application.add_routes([web.post(_PATH, answer)])
    web.run_app(
        application, host=LOOPBACK, port=port, access_log=None, print=None, loop=uvloop.new_event_loop()
    )
