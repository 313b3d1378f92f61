"""What clients may send. These types both validate requests and generate the OpenAPI spec."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from models.settings import LONGEST_LIST, Model
from streams.reading import limits

MOST_EVENTS = 10_000
MOST_TRENDS = 100

Text = Annotated[str, Meta(max_length=limits.ID_BYTES)]
Name = Annotated[Text, Meta(min_length=1)]
Id = Name | int
Ids = Annotated[list[Id], Meta(max_length=limits.ITEMS_PER_POST)]

Length = Annotated[int, Meta(ge=1, le=LONGEST_LIST, description="How many items; else the worker's --k.")]
Ranker = Annotated[Model, Meta(description="The model to ask; else the worker's --model.")]
Prefix = Annotated[Text, Meta(description="Only items that begin with this.")]
OnlyNew = Annotated[bool, Meta(description="Only items that the user has not used.")]


class ListParameters(Struct, forbid_unknown_fields=True):
    # A URL has no null, and `None` in a type would let the word "null" pass for one.
    user: Name | UnsetType = UNSET
    k: Length | UnsetType = UNSET
    model: Ranker | UnsetType = UNSET
    prefix: Prefix = ""
    exclude: Annotated[list[Text], Meta(max_length=limits.ITEMS_PER_POST)] = []
    new: OnlyNew = False


class ListRequest(Struct, forbid_unknown_fields=True):
    """A request for a list. `text` is the draft: it is neither logged nor stored."""

    user: Id | None = None
    k: Length | None = None
    model: Ranker | None = None
    prefix: Prefix = ""
    exclude: Ids = []
    new: OnlyNew = False
    text: Annotated[str, Meta(max_length=limits.TEXT_CHARACTERS)] = ""


class Event(Struct, omit_defaults=True):
    """An event or a post, as on the events topic. Other fields are dropped.

    Without `item` or `items`, the items are the hashtags of `text`. `shown` is what the user was offered.
    `time` is Unix seconds or ISO 8601, and now if left out. All but a block and an unblock need a `user`.
    A post that `visibility`, `protected` or `private` marks as not public is skipped.
    """

    user: Id | None = None
    item: Id | None = None
    items: Ids | None = None
    text: str | None = None
    shown: Ids | None = None
    time: int | float | str | None = None
    id: str | int | None = None
    weight: Annotated[float, Meta(ge=0, le=limits.WEIGHT)] | None = None
    action: Literal["use", "hide", "unhide", "forget", "block", "unblock"] | None = None
    visibility: str | None = None
    protected: bool | None = None
    private: bool | None = None


Events = Event | Annotated[list[Event], Meta(max_length=MOST_EVENTS)]


class EventsParameters(Struct, forbid_unknown_fields=True):
    wait: Annotated[bool, Meta(description="Whether to wait until the events are learned.")] = True


class UserParameters(Struct, forbid_unknown_fields=True):
    user: Name


class ItemParameters(Struct, forbid_unknown_fields=True):
    item: Name


class TrendingParameters(Struct, forbid_unknown_fields=True):
    k: Annotated[int, Meta(ge=1, le=MOST_TRENDS, description="How many items in each list.")] = 10
