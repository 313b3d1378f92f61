"""Fresh lists: from the user's owner, or at once from what is trending while they have none."""

from contextlib import suppress

import msgspec

from models.lists import Lists, Query
from streams.reading import hashtags
from streams.reading.items import matching_form
from streams.web.answers import FreshList
from streams.web.calls import Call
from streams.web.peers import NoAnswerError
from streams.web.requests import ListParameters, ListRequest
from streams.worker.lists import user_lists
from streams.worker.service import Service

DEADLINE = 0.5
"""Seconds that the owner has to answer. A suggestion that comes later is of no use to someone typing."""


async def get_list(call: Call, parameters: ListParameters) -> FreshList:
    """A fresh list. Filters apply before the cut, so it has k items whenever k exist."""
    return await post_list(call, ListRequest(**msgspec.structs.asdict(parameters)))


async def post_list(call: Call, request: ListRequest) -> FreshList:
    """A fresh list, for a draft if there is one. The draft's own hashtags are left out."""
    service = call.service
    if request.user is None:
        return _for_anybody(service, request, degraded=service.engine is None)
    shard = service.shard_of(str(request.user))
    if service.owns(shard):
        return await own_list(call, request)
    if (owner := call.other_owner(shard)) and call.peers.responsive(owner):
        with suppress(NoAnswerError):
            return await call.peers.ask(owner, "list", request, FreshList, DEADLINE)
    return _for_anybody(service, request, degraded=True)


async def own_list(call: Call, request: ListRequest) -> FreshList:
    service, user = call.service, str(request.user)
    lists = call.engine_holding(user).recommend(user, _query(service, request))
    model = service.settings.engine.answering(request.model)
    return _fresh(lists, user, model, service.version(service.shard_of(user)), degraded=False)


def _for_anybody(service: Service, request: ListRequest, *, degraded: bool) -> FreshList:
    user, query = None if request.user is None else str(request.user), _query(service, request)
    if service.engine is not None:
        return _fresh(service.engine.recommend(None, query), user, "trending", 0, degraded=degraded)
    if service.last_trending is None:
        return FreshList(user=user, version=0, time=0, events=0, model="trending", items=[], degraded=True)
    last = _fresh(service.last_trending, user, "trending", 0, degraded=True)
    fitting = [
        one for one in last.items if one.item.startswith(query.prefix) and one.item not in query.exclude
    ]
    return msgspec.structs.replace(last, items=fitting[: query.k])


def _query(service: Service, request: ListRequest) -> Query:
    reading = service.settings.reading
    tags, words = hashtags.split(request.text)
    exclude = [matching_form(str(item), reading) for item in (*request.exclude, *tags)]
    prefix = matching_form(request.prefix, reading)
    if prefix and tags and matching_form(tags[-1], reading) == prefix:
        # That hashtag is the one being completed, and may be whole already.
        exclude.pop()
    return Query(request.k, request.model, words, prefix, exclude, request.new)


def _fresh(lists: Lists, user: str | None, model: str, version: int, *, degraded: bool) -> FreshList:
    (made,) = user_lists(lists, model, version)
    return FreshList(user, version, made.time, made.events, model, made.items, degraded)
