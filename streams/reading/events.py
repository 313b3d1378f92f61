"""An event as a record states it, and the checks that make a post of it."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

import msgspec

from models.posts import Action, Post
from streams.reading import hashtags, limits
from streams.reading.items import label_of, matching_form
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings
from streams.reading.times import seconds_of

ACTIONS = {action.name.lower(): action for action in Action}
_WITHOUT_USER = (Action.BLOCK, Action.UNBLOCK)
_LARGEST_EXACT_FLOAT = 10**15


class Event(msgspec.Struct, gc=False):
    """What every format is read into. The values are as the record had them: nothing is checked yet."""

    user: Any = None
    time: Any = None
    items: Any = None
    """One item or a list. None means that the items are the hashtags of `text`."""
    text: Any = None
    id: Any = None
    id_hash: Any = None
    """In place of `id`, from `terec send`, which has read the post once already."""
    shown: Any = None
    weight: Any = None
    action: Action = Action.USE


def post_of(event: Event, arrival: int | None, settings: ReadingSettings) -> Post | None:
    """The post, or None if there is nothing to learn from it. `arrival` stands in for a missing time."""
    action = event.action
    user = "" if action in _WITHOUT_USER else _user(event.user)
    if action is Action.FORGET:
        return Post(user, _time(event.time, arrival, settings), action=action)
    if event.items == [] and event.shown is None and action is Action.USE:
        return None
    tags, text = _split(event.text)
    items = _items(tags if event.items is None else event.items, "item", settings)
    shown = () if event.shown is None else list(_items(event.shown, "shown", settings))
    if not items and action is not Action.USE:
        raise UnusableError(Reason.MISSING_FIELD, f"To {action.name.lower()}, name an `item`.", "item")
    if not items and not shown:
        return None
    time = _time(event.time, arrival, settings)
    return Post(
        user, time, list(items), list(items.values()), shown, text, _id(event), _weight(event), action
    )


def item_of(written: object, field: str, settings: ReadingSettings) -> tuple[str, str]:
    """An item's matching form and its label."""
    label = label_of(_name(written, field), settings)
    item = matching_form(label, settings)
    if not item:
        raise UnusableError(Reason.BAD_VALUE, f"The item {quoted(written)} is empty; name one.", field)
    return _name(item, field), label


def _user(written: object) -> str:
    user = _name(written, "user")
    if not user:
        raise UnusableError(Reason.BAD_VALUE, "The user is empty; name one.", "user")
    return user


def _name(value: object, field: str) -> str:
    """An id as text, so that 42 and "42" are one."""
    if type(value) is not str:
        value = _whole_number(value, field)
    if len(value) > limits.ID_BYTES // 4 and len(value.encode()) > limits.ID_BYTES:
        detail = f"The {field} {quoted(value)} is over {limits.ID_BYTES} bytes long; use a shorter id."
        raise UnusableError(Reason.OVER_LIMIT, detail, field)
    return value


def _whole_number(value: object, field: str) -> str:
    if type(value) is int or (type(value) is float and value % 1 == 0 and abs(value) < _LARGEST_EXACT_FLOAT):
        return str(int(value))
    if value is None:
        raise UnusableError(Reason.MISSING_FIELD, f"The {field} is null or empty; name one.", field)
    if type(value) is dict:
        detail = f"The {field} is an object; give the dotted path of its id with --{field}-field."
        if field in ("user", "item"):
            raise UnusableError(Reason.BAD_VALUE, detail, field)
    detail = f"The {field} {quoted(value)} is neither text nor an exact whole number; write ids as text."
    raise UnusableError(Reason.BAD_VALUE, detail, field)


def _items(written: object, field: str, settings: ReadingSettings) -> dict[str, str]:
    """Each distinct item, with its first spelling."""
    listed: Sequence[object] = written if type(written) is list else [written]
    items: dict[str, str] = {}
    size = 0
    for one in listed:
        item, label = item_of(one, field, settings)
        if item not in items:
            items[item] = label
            size += max(len(item.encode()), len(label.encode()))
        if len(items) > limits.ITEMS_PER_POST or size > limits.ITEM_BYTES_PER_POST:
            most = f"{limits.ITEMS_PER_POST:,} items or {limits.ITEM_BYTES_PER_POST:,} bytes of them"
            raise UnusableError(Reason.OVER_LIMIT, f"The post has over {most}; send it in parts.", field)
    return items


def _split(text: object) -> tuple[list[str], str]:
    if text is None:
        return [], ""
    if type(text) not in (str, int, float):
        detail = f"The text {quoted(text)} is not a string; give its dotted path with --text-field."
        raise UnusableError(Reason.BAD_VALUE, detail, "text")
    tags, words = hashtags.split(str(text))
    return tags, words[: limits.TEXT_CHARACTERS]


def _time(written: object, arrival: int | None, settings: ReadingSettings) -> int:
    if written is not None:
        return seconds_of(written, settings)
    if arrival is None:
        detail = "The event has no time; add one, or say where it is with --time-field."
        raise UnusableError(Reason.MISSING_FIELD, detail, "time")
    return arrival


def _id(event: Event) -> int:
    if type(event.id_hash) is int and 0 <= event.id_hash < 2**64:
        return event.id_hash
    if event.id is None or event.id == "":
        return 0
    return int.from_bytes(blake2b(str(event.id).encode(), digest_size=8).digest()) or 1


def _weight(event: Event) -> float:
    if event.weight is None:
        return 1.0
    try:
        if type(event.weight) is not bool and 0 <= (weight := float(event.weight)) <= limits.WEIGHT:
            return weight
    except (TypeError, ValueError, OverflowError):
        pass
    detail = f"The weight {quoted(event.weight)} is not a number from 0 to {limits.WEIGHT:.0f}, such as 4.5."
    raise UnusableError(Reason.BAD_VALUE, detail, "weight")
