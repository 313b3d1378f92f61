"""An event as a record states it, and the checks that make a post of it."""

from hashlib import blake2b
from typing import Any

import msgspec

from models.posts import Action, Post
from streams.reading import hashtags, limits
from streams.reading.names import Spellings, name_of
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings
from streams.reading.times.seconds import seconds_of

ACTIONS = {action.name.lower(): action for action in Action}
WITHOUT_USER = (Action.BLOCK, Action.UNBLOCK)


class Event(msgspec.Struct, gc=False, forbid_unknown_fields=True):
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


def post_of(
    event: Event, arrival: int | None, spellings: Spellings, settings: ReadingSettings
) -> Post | None:
    """The post, or None if there is nothing to learn from it. `arrival` stands in for a missing time."""
    if event.action:
        return _action_post(event, arrival, spellings, settings)
    user = name_of(event.user, "user")
    if event.items == [] and event.shown is None:
        return None
    tags, text = _split(event.text)
    items = spellings.distinct(tags if event.items is None else event.items, "item")
    shown = () if event.shown is None else list(spellings.distinct(event.shown, "shown"))
    if not items and not shown:
        return None
    time = _time(event.time, arrival, settings)
    weight = 1.0 if event.weight is None else _weight(event.weight)
    id_ = hash_of_id(event.id, event.id_hash)
    return Post(user, time, list(items), list(items.values()), shown, text, id_, weight)


def hash_of_id(id_: object, id_hash: object) -> int:
    if type(id_hash) is int and 0 <= id_hash < 2**64:
        return id_hash
    if id_ is None or id_ == "":
        return 0
    return int.from_bytes(blake2b(str(id_).encode(), digest_size=8).digest()) or 1


def _action_post(event: Event, arrival: int | None, spellings: Spellings, settings: ReadingSettings) -> Post:
    action = event.action
    user = "" if action in WITHOUT_USER else name_of(event.user, "user")
    time = _time(event.time, arrival, settings)
    if action is Action.FORGET:
        return Post(user, time, action=action)
    if event.items in (None, []):
        raise UnusableError(Reason.MISSING_FIELD, f"To {action.name.lower()}, name an `item`.", "item")
    items = spellings.distinct(event.items, "item")
    return Post(user, time, list(items), list(items.values()), action=action)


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


def _weight(written: Any) -> float:
    try:
        if type(written) is not bool and 0 <= (weight := float(written)) <= limits.WEIGHT:
            return weight
    except (TypeError, ValueError, OverflowError):
        pass
    detail = f"The weight {quoted(written)} is not a number from 0 to {limits.WEIGHT:.0f}, such as 4.5."
    raise UnusableError(Reason.BAD_VALUE, detail, "weight")
