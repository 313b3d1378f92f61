"""Errors, as JSON that names the field at fault."""

import msgspec
from aiohttp import web

from streams.web.answers import Problem


class ApiError(Exception):
    def __init__(
        self, status: int, error: str, field: str | None = None, headers: dict[str, str] | None = None
    ):
        super().__init__(error)
        self.status = status
        self.problem = Problem(error, field)
        self.headers = headers

    def response(self) -> web.Response:
        return json_response(self.problem, self.status, self.headers)


def unavailable(error: str) -> ApiError:
    return ApiError(503, error, headers={"Retry-After": "1"})


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    body = msgspec.json.encode(value)
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")
