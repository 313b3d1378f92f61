"""Writes. Each is an event on the events topic, so that it is as durable and as ordered as any other."""

import time
from itertools import compress

import msgspec
import numpy as np

from models.posts import Action
from models.sharding import shards_of
from streams.cluster.connection import UnreachableError
from streams.reading.privacy import MARKS, is_private
from streams.web.answers import Receipt
from streams.web.calls import Call
from streams.web.errors import ApiError, unavailable
from streams.web.guard import Role
from streams.web.requests import Event, EventsParameters, UserParameters
from streams.web.waiting import Position, refused_among, until_learned
from streams.worker.refusals import TOO_MANY_HIDDEN

SERVING_ACTIONS = (Action.USE, Action.HIDE, Action.UNHIDE)


async def post_events(call: Call, parameters: EventsParameters, body: Event | list[Event]) -> Receipt:
    """Send one event or an array. If any is unusable, none is sent.

    The actions `forget`, `block` and `unblock` need the admin token.
    """
    service = call.service
    events = body if isinstance(body, list) else [body]
    # Encoded afresh and judged by the worker's own reader, so that what is allowed is just what is learned.
    values = list(map(_record, events))
    reading = service.reader.read(values, [int(time.time() * 1000)] * len(values), actions=True)

    def field(index: int, name: str) -> str:
        return f"[{index}].{name}".rstrip(".") if events is body else name or "body"

    forbidden = reading.origin[~np.isin(reading.posts.action, SERVING_ACTIONS)]
    if len(forbidden) and call.role is not Role.ADMIN:
        raise ApiError(403, "Forgetting and blocking need the admin token.", field(forbidden[0], "action"))
    if reading.rejected:
        first = reading.rejected[0]
        raise ApiError(422, first.detail, field(first.index, first.field))

    places = await _submit(call, events, values)
    shards = shards_of(reading.posts.user.tolist(), service.settings.engine.shards).tolist()
    positions = [Position(shard, *places[at]) for shard, at in zip(shards, reading.origin, strict=True)]
    learned = parameters.wait and await until_learned(call, positions)
    if learned and (hides := list(compress(positions, reading.posts.action == Action.HIDE))):
        if refused := await refused_among(call, hides):
            at = next(compress(reading.origin, map(refused.__contains__, positions)))
            raise ApiError(409, TOO_MANY_HIDDEN, field(at, "action"))
        learned = refused is not None
    return Receipt(len(events), reading.skipped, learned)


async def forget_user(call: Call, parameters: UserParameters) -> Receipt:
    """Forget a user: their history, their factors, their list on the topic, and their earlier events."""
    return await post_events(call, EventsParameters(), Event(user=parameters.user, action="forget"))


def _record(event: Event) -> bytes:
    """In terec's own format, which has no marks of privacy. Of a private post, Kafka gets only a null."""
    marks = {name: value for name in MARKS if (value := getattr(event, name)) is not None}
    if not marks:
        return msgspec.json.encode(event)
    is_kept_out = event.action in (None, "use") and is_private(marks)
    return msgspec.json.encode(
        None if is_kept_out else msgspec.structs.replace(event, **dict.fromkeys(marks))
    )


async def _submit(call: Call, events: list[Event], values: list[bytes]) -> list[tuple[int, int]]:
    try:
        return await call.service.submitter.submit(list(zip(map(_key, events), values, strict=True)))
    except UnreachableError as error:
        raise unavailable(str(error)) from None


def _key(event: Event) -> bytes:
    """One user's events keep their order, and so do all blocks and unblocks, whoever they name as sender."""
    return b"" if event.user is None or event.action in ("block", "unblock") else str(event.user).encode()
