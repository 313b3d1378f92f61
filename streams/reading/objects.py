"""The event in a JSON object that is terec's own, or has usual or chosen fields."""

from typing import Any

from models.posts import Action
from streams.reading.events import ACTIONS, WITHOUT_USER, Event
from streams.reading.fields import (
    ABSENT,
    NO_FIELD,
    beside_chosen,
    follow,
    missing,
    paths_of,
    usual_fields_of,
)
from streams.reading.privacy import is_private
from streams.reading.rejections import Reason, UnusableError, quoted


def event_of(
    record: dict[str, Any], chosen: dict[str, str], *, actions: bool, only_known_actions: bool
) -> Event | None:
    """None if the record says that it is not public."""
    if is_private(record) or (chosen and any(is_private(follow(record, at)) for at in _enclosing(chosen))):
        return None
    names = beside_chosen(usual_fields_of(record), chosen) if chosen else usual_fields_of(record)
    values = {role: record[name] for role, name in names.items()}
    if chosen:
        values |= _chosen_values(record, chosen)
    action = _action(values.get("action"), allowed=actions, only_known=only_known_actions)
    _require_user_and_item(values, record, action)
    get = values.get
    items, id_ = _joined(get("item"), get("items")), get("id")
    if id_ and _may_be_part_of_a_post(items, names):
        id_ = repr((id_, items, get("time")))  # Where a post's items are separate rows, each repeats its id.
    text = (
        None
        if type(get("text")) is not str and names.get("text", "text") != "text" and items
        else get("text")
    )
    return Event(
        get("user"), get("time"), items, text, id_, get("id_hash"), get("shown"), get("weight"), action
    )


def override(events: list[Event], record: dict[str, Any], chosen: dict[str, str]) -> None:
    """Puts the chosen fields in place of those that a network's format would use."""
    if chosen and len(events) > 1:
        raise UnusableError(
            Reason.UNKNOWN_SHAPE, "Field options cannot apply to a page of posts; flatten it."
        )
    values = _chosen_values(record, chosen)
    for role in chosen:
        setattr(events[0], "items" if role == "item" else role, values.get(role))


def _chosen_values(record: dict[str, Any], chosen: dict[str, str]) -> dict[str, Any]:
    values = {}
    for role, field in chosen.items():
        if field != NO_FIELD:
            values[role] = follow(record, field)
            if values[role] is ABSENT:
                raise missing(role, field, paths_of(record))
    return values


def _enclosing(chosen: dict[str, str]) -> set[str]:
    """The paths of the objects that hold chosen fields: a post may come in a wrapper of any shape."""
    return {path[:at] for path in chosen.values() for at, sign in enumerate(path) if sign == "."}


def _may_be_part_of_a_post(items: Any, names: dict[str, str]) -> bool:
    """Never in terec's own format, whose `id` is that of a whole post."""
    is_own = names["id"] == "id" and names.get("item", names.get("items")) in ("item", "items")
    return items is not None and type(items) is not list and not is_own


def _require_user_and_item(values: dict[str, Any], record: dict[str, Any], action: Action) -> None:
    if "user" not in values and action not in WITHOUT_USER:
        raise missing("user", None, paths_of(record))
    if (
        action is Action.USE
        and values.get("item") is None
        and values.keys().isdisjoint(("items", "text", "shown"))
    ):
        if "item" in values:
            raise UnusableError(Reason.MISSING_FIELD, "The item has no value; give it one.", "item")
        raise missing("item", None, paths_of(record))


def _joined(item: Any, items: Any) -> Any:
    if item is None or items is None:
        return items if item is None else item
    return [one for part in (item, items) for one in (part if type(part) is list else [part])]


def _action(written: object, *, allowed: bool, only_known: bool) -> Action:
    """Other people's records have actions of their own, such as click, which are all uses."""
    if written is None:
        return Action.USE
    action = ACTIONS.get(str(written).lower(), None if only_known else Action.USE)
    if action is None:
        detail = f"The action {quoted(written)} is none of {', '.join(ACTIONS)}; fix it or use --where."
        raise UnusableError(Reason.BAD_VALUE, detail, "action")
    if action is not Action.USE and not allowed:
        detail = f"The action {quoted(written)} is honoured only on terec's own events topic; send it there."
        raise UnusableError(Reason.ACTION_NOT_ALLOWED, detail, "action")
    return action
