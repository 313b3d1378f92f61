"""One operation of the API: what routes, validates and documents a request."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec
from aiohttp import web

from streams.web.errors import ApiError
from streams.web.guard import Role

MAX_BODY_BYTES = 1_000_000
"""A little under what Kafka takes in one record."""

_PLACE = re.compile(r" - at `\$\.?(.*)`$")
_NAMED_FIELD = re.compile(r"(?:unknown|required) field `(.*)`$", re.DOTALL)


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    role: Role
    handler: Callable[..., Awaitable[Any]]
    """Takes a `Call` and returns an `answer`. Its docstring is the operation's description."""
    answer: Any
    parameters: type[msgspec.Struct] | None = None
    """The fields of the path and of the query string."""
    body: Any = None
    other_statuses: dict[int, str] = field(default_factory=dict)

    @property
    def route(self) -> str:
        # An id may hold any character, slashes and line breaks too.
        return self.path.replace("}", r":[\s\S]+}")

    async def arguments(self, request: web.Request) -> list[Any]:
        """The validated parameters and body, whichever of them this operation has."""
        try:
            arguments = [self._read_parameters(request, self.parameters)] if self.parameters else []
            return [*arguments, await self._read_body(request)] if self.body else arguments
        except msgspec.ValidationError as error:
            raise _invalid(str(error)) from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise ApiError(400, f"The body is not valid JSON ({error}).", "body") from None
        except UnicodeError:
            raise ApiError(400, "The URL is not valid UTF-8.") from None

    @cached_property
    def _repeatable(self) -> set[str]:
        fields = msgspec.structs.fields(self.parameters) if self.parameters else ()
        return {each.name for each in fields if each.default_factory is list}

    def _read_parameters(self, request: web.Request, parameters: type[msgspec.Struct]) -> msgspec.Struct:
        given: dict[str, Any] = dict(request.match_info)
        for name, value in request.query.items():
            if not value:
                continue
            if name in self._repeatable:
                given.setdefault(name, []).append(value)
            elif name in given:
                raise ApiError(400, "This parameter may be given only once.", name)
            else:
                given[name] = value
        # Through JSON, which refuses the stray bytes that aiohttp lets into a URL's text.
        return msgspec.json.decode(msgspec.json.encode(given), type=parameters, strict=False)

    async def _read_body(self, request: web.Request) -> Any:
        # A form on another site can send any body, but not this type.
        if request.content_type != "application/json":
            raise ApiError(415, "Send the body with `Content-Type: application/json`.", "Content-Type")
        try:
            return msgspec.json.decode(await request.read(), type=self.body)
        except web.HTTPRequestEntityTooLarge:
            raise ApiError(
                413, f"The body is over {MAX_BODY_BYTES:,} bytes; send less at a time.", "body"
            ) from None
        except (web.RequestPayloadError, ConnectionError):
            raise ApiError(400, "The body is cut short or wrongly encoded; send it again.", "body") from None


def _invalid(message: str) -> ApiError:
    """msgspec names the place of a fault only in its message."""
    cause, *place = _PLACE.split(message)[:2]
    path = ".".join(filter(None, [*place, *_NAMED_FIELD.findall(cause)]))
    return ApiError(400, f"{cause}.", path or "body")
