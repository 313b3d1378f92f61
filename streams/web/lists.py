"""Fresh lists: from the user's owner, or at once from what is trending while they have none."""

from contextlib import suppress
from itertools import compress

import msgspec
import numpy as np

from models.engine import Engine
from models.keys import item_keys
from models.lists import Lists, Query
from models.users.row_keys import user_key
from models.users.rows import hidden_in
from streams.reading import hashtags
from streams.reading.items import matching_form
from streams.web.answers import FreshList
from streams.web.calls import Call
from streams.web.peers import NoAnswerError
from streams.web.requests import ListParameters, ListRequest
from streams.worker.documents import documents_of
from streams.worker.lists import UserList
from streams.worker.service import Service

DEADLINE = 0.5
"""Seconds that the owner has to answer. A suggestion that comes later is of no use to someone typing."""
_decode_list = msgspec.json.Decoder(UserList).decode


async def get_list(call: Call, parameters: ListParameters) -> FreshList:
    """A fresh list.

    An unknown user, or none, gets what is trending. Filters apply before the cut, so the list has k items
    whenever k exist.
    """
    return await post_list(call, ListRequest(**msgspec.to_builtins(parameters)))


async def post_list(call: Call, request: ListRequest) -> FreshList:
    """A fresh list, for a draft if there is one. The draft's own hashtags are left out."""
    service = call.service
    service.pace.note_request()
    if request.user is None:
        return (
            _made_by(service.engine, service, request, 0) if service.engine else _degraded(service, request)
        )
    shard = service.shard_of(str(request.user))
    if service.owns(shard):
        return _made_by(call.engine, service, request, service.version(shard))
    if (owner := call.other_owner(shard)) and call.peers.responsive(owner):
        with suppress(NoAnswerError):
            return await call.peers.ask(owner, "list", request, FreshList, DEADLINE)
    return _degraded(service, request)


async def own_list(call: Call, request: ListRequest) -> FreshList:
    service, user = call.service, str(request.user)
    service.pace.note_request()
    shard = service.shard_of(user)
    if not service.owns(shard) and len(_stored_hides(service, user)):
        # The worker that asks could make a degraded list too, but may have no copy of the row.
        return _degraded(service, request)
    return _made_by(call.engine_holding(user), service, request, service.version(shard))


def _made_by(engine: Engine, service: Service, request: ListRequest, version: int) -> FreshList:
    query = _query(service, request)
    lists = engine.recommend(_user(request), query)
    # With no history and no draft to go on, every model gives way to trending.
    model = service.settings.engine.answering(request.model) if lists.events[0] or query.text else "trending"
    return FreshList(**msgspec.structs.asdict(_user_list(lists, model, version)), degraded=False)


def _degraded(service: Service, request: ListRequest) -> FreshList:
    query, hidden = _query(service, request), _stored_hides(service, _user(request))
    lists = service.last_trending
    if engine := service.engine:
        names = engine.side.table.names[engine.side.table.slots_of_keys(hidden)]
        lists = engine.recommend(None, query._replace(model=None, exclude=[*query.exclude, *names]))
    time, items = 0, []
    if lists is not None:
        made = _user_list(lists, "trending", 0)
        # The engine applies the filters itself, but a list kept from before a restore has had none.
        shown = compress(made.items, ~np.isin(item_keys(one.item for one in made.items), hidden))
        fitting = [one for one in shown if one.item.startswith(query.prefix)]
        time, items = made.time, [one for one in fitting if one.item not in query.exclude][: query.k]
    return FreshList(_user(request), 0, time, 0, "trending", items, degraded=True)


def _user_list(lists: Lists, model: str, version: int) -> UserList:
    return _decode_list(*documents_of(lists, model, [version]))


def _stored_hides(service: Service, user: str | None) -> np.ndarray:
    """As of the last checkpoint that this worker has of the user's shard."""
    return hidden_in(b"" if user is None else service.rows.peek(service.shard_of(user), user_key(user)))


def _user(request: ListRequest) -> str | None:
    return None if request.user is None else str(request.user)


def _query(service: Service, request: ListRequest) -> Query:
    reading = service.settings.reading
    tags, words = hashtags.split(request.text)
    exclude = [matching_form(str(item), reading) for item in (*request.exclude, *tags)]
    prefix = matching_form(request.prefix, reading)
    if prefix and tags and matching_form(tags[-1], reading) == prefix:
        # That hashtag is the one being completed, and may be whole already.
        exclude.pop()
    return Query(request.k, request.model, words, prefix, exclude, request.new)
