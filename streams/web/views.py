"""What is known of users, items, trends and themes."""

from models.views import ItemView, ThemesView, Trends, UserView
from streams.reading.items import matching_form
from streams.web.answers import ActiveUsers, Blocked
from streams.web.calls import Call
from streams.web.errors import ApiError, unavailable
from streams.web.peers import NoAnswerError
from streams.web.requests import ItemParameters, TrendingParameters, UserParameters

DEADLINE = 3.0
"""Longer than a list's, because there is no lesser answer to fall back on."""
ACTIVE_USERS = 50


async def get_active_users(call: Call) -> ActiveUsers:
    """A sample of recently active users, from the shards of the worker that is asked."""
    return ActiveUsers(call.engine.active_users(ACTIVE_USERS))


async def get_user(call: Call, parameters: UserParameters) -> UserView:
    """A user's count of events, history, hidden items, interests and λ."""
    shard = call.service.shard_of(parameters.user)
    if call.service.owns(shard):
        view = await own_user(call, parameters)
    else:
        view = await _owners_view(call, shard, parameters)
    if view is None:
        raise ApiError(404, "Nothing is known of this user.", "user")
    return view


async def own_user(call: Call, parameters: UserParameters) -> UserView | None:
    return call.engine_holding(parameters.user).user(parameters.user)


async def _owners_view(call: Call, shard: int, parameters: UserParameters) -> UserView | None:
    owner = call.other_owner(shard)
    if owner is None:
        raise unavailable("The user's shard is moving between workers; try again in a moment.")
    try:
        return await call.peers.ask(owner, "user", parameters, UserView | None, DEADLINE)  # type: ignore[arg-type]
    except NoAnswerError as error:
        raise unavailable(str(error)) from None


async def get_item(call: Call, parameters: ItemParameters) -> ItemView:
    """An item's raw count, its events and distinct users per interval, its burstiness and related items."""
    view = call.engine.item(matching_form(parameters.item, call.service.settings.reading))
    if view is None:
        raise ApiError(404, "Nothing is known of this item.", "item")
    return view


async def get_trending(call: Call, parameters: TrendingParameters) -> Trends:
    """What is popular and what is bursting, with a curve for each."""
    return call.engine.trends(parameters.k)


async def get_themes(call: Call) -> ThemesView:
    """TCAM's interests and moments, with their top items and their curves over time."""
    return call.engine.themes()


async def get_blocked(call: Call) -> Blocked:
    """The items that are blocked for everyone."""
    return Blocked(call.engine.blocked())
