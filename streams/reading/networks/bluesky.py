"""Bluesky's Jetstream."""

from typing import Any

import msgspec

from streams.reading.events import Event

NAME = "Bluesky"


class Feature(msgspec.Struct, gc=False):
    type: str = msgspec.field(name="$type", default="")
    tag: str | None = None


class Facet(msgspec.Struct, gc=False):
    features: list[Feature] = []


class Record(msgspec.Struct, gc=False, rename="camel"):
    text: str = ""
    created_at: str | None = None
    facets: list[Facet] | None = None
    tags: list[str] | None = None


class Commit(msgspec.Struct, gc=False):
    record: Record
    rkey: str | None = None


def recognises(record: dict[str, Any]) -> bool:
    return ("did" in record and "kind" in record and "time_us" in record) or _is_wrapped(record)


def events(record: dict[str, Any]) -> list[Event]:
    message = record["payload"] if _is_wrapped(record) else record
    change = message.get("commit", message)
    if type(change) is not dict:
        return []
    if (change.get("operation"), change.get("collection")) != ("create", "app.bsky.feed.post"):
        return []
    commit = msgspec.convert(change, Commit)
    post = commit.record
    time = post.created_at or message.get("time_us") or message.get("time")
    return [Event(message.get("did"), time, _tags(post), post.text, commit.rkey)]


def _is_wrapped(record: dict[str, Any]) -> bool:
    return record.get("$type") == "message" and type(record.get("payload")) is dict


def _tags(post: Record) -> list[str]:
    features = [feature for facet in post.facets or () for feature in facet.features]
    marked = [feature.tag for feature in features if feature.type == "app.bsky.richtext.facet#tag"]
    return [tag for tag in [*marked, *(post.tags or ())] if tag]
