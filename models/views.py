"""What the engine shows of a user, an item, the trends and the themes. Times are Unix seconds."""

import msgspec


class NamedItem(msgspec.Struct, frozen=True):
    """An item in matching form, and as users spell it."""

    item: str
    label: str


class ScoredItem(NamedItem, frozen=True):
    """An item with a score that compares within its list only."""

    score: float


class UsedItem(NamedItem, frozen=True):
    """An item of a user's history."""

    count: int
    last_time: int


class Interest(msgspec.Struct, frozen=True):
    """A user's share in one of the interest themes, and the labels of that theme's top items."""

    theme: int
    weight: float
    labels: list[str]


class UserView(msgspec.Struct, frozen=True):
    """What is known of a user. Their history is newest first.

    `own_interest` is TCAM's λ: how much their interests, not the times, choose their items. It is null
    until themes have been fitted.
    """

    user: str
    events: int
    last_seen: int
    history: list[UsedItem]
    hidden: list[NamedItem]
    own_interest: float | None
    interests: list[Interest]


class IntervalCount(msgspec.Struct, frozen=True):
    """An item's events and distinct users in the interval that begins at `start`."""

    start: int
    events: int
    users: int


class ItemView(NamedItem, frozen=True):
    """What is known of an item. Its intervals are oldest first.

    `burstiness` is its share of recent use over its usual share, so 1 is steady. `related` are the items
    that are most often used next to it.
    """

    events: int
    users: int
    blocked: bool
    burstiness: float
    intervals: list[IntervalCount]
    related: list[ScoredItem]


class TrendingItem(ScoredItem, frozen=True):
    """A popular or bursting item, with its events in each of the latest intervals."""

    burstiness: float
    curve: list[int]


class Trends(msgspec.Struct, frozen=True):
    """What is popular and what is bursting. `starts` are the beginnings of the curves' intervals."""

    time: int
    interval: float
    starts: list[int]
    popular: list[TrendingItem]
    bursting: list[TrendingItem]


class Theme(msgspec.Struct, frozen=True):
    """One of TCAM's topics: its share of events, its likeliest items, and its weight in each interval."""

    index: int
    share: float
    items: list[ScoredItem]
    curve: list[float]


class ThemesView(msgspec.Struct, frozen=True):
    """Users' lasting interests, and the moments that hold the public's attention. Empty before a fit."""

    starts: list[int]
    interests: list[Theme]
    moments: list[Theme]
