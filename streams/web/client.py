"""Asking a worker, for the commands that do."""

import urllib.error
import urllib.request
from http.client import HTTPException
from typing import TypeVar

import msgspec

from streams.errors import UserError
from streams.web.answers import Problem
from streams.web.settings import ClientSettings

Answer = TypeVar("Answer")

TIMEOUT = 10


def ask(settings: ClientSettings, path: str, answer: type[Answer], body: object = None) -> Answer:
    """GET `path`, or POST `body` to it."""
    url = settings.worker_url
    try:
        try:
            return msgspec.json.decode(_send(settings, path, body), type=answer)
        except urllib.error.HTTPError as refusal:
            raise UserError(_explain(url, refusal)) from None
    except OSError:
        raise UserError(
            f"No worker answers at {url}; start `terec worker`, or name one with --url."
        ) from None
    except (msgspec.DecodeError, HTTPException):
        raise UserError(f"What answers at {url} is not a terec worker; name one with --url.") from None
    except UnicodeError:
        raise UserError("An argument is not valid UTF-8; check the terminal's encoding.") from None


def _send(settings: ClientSettings, path: str, body: object) -> bytes:
    content = None if body is None else msgspec.json.encode(body)
    request = urllib.request.Request(
        settings.worker_url + path, content, {"Content-Type": "application/json"}
    )
    if token := settings.admin_token or settings.serving_token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    # No proxy from the environment: it would see the token and the draft.
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT) as reply:
        received: bytes = reply.read()
        return received


def _explain(url: str, refusal: urllib.error.HTTPError) -> str:
    problem = msgspec.json.decode(refusal.read(), type=Problem)
    if problem.field == "Authorization":
        return (
            f"The worker at {url} needs a token that allows this; set TEREC_ADMIN_TOKEN to its admin token."
        )
    if refusal.code == 400 and problem.field:
        return f"{_argument(problem.field)}: {problem.error}"
    return problem.error


def _argument(field: str) -> str:
    """What the command line calls a field of the request, such as `exclude[0]`."""
    name = field.partition("[")[0]
    return "USER" if name == "user" else f"--{name}"
