"""What kind of record this is, and so how to find its events."""

from types import ModuleType
from typing import Any

import msgspec

from streams.reading import decoding, fields, objects
from streams.reading.events import Event
from streams.reading.networks import bluesky, mastodon, twitter_v1, twitter_v2, weibo
from streams.reading.privacy import is_private
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings
from streams.reading.where import Where

_NETWORKS = (twitter_v1, twitter_v2, bluesky, mastodon, weibo)
_decode_tweet = msgspec.json.Decoder(twitter_v1.Tweet).decode
_decode_response = msgspec.json.Decoder(twitter_v2.Response).decode
_decode_own = msgspec.json.Decoder(Event).decode
_SMALLEST_FULL_TWEET = 1500
_DEBEZIUM_NEW_ROWS = ("c", "r")


class Shapes:
    def __init__(self, settings: ReadingSettings, where: Where, *, actions: bool) -> None:
        self._actions = actions
        self._chosen = fields.chosen_fields(settings)
        self._where = where
        self._paths = [*self._chosen.values(), *self._where.allowed]

    def events(self, value: bytes) -> list[Event]:
        """None at all for a message that is no post, is not public or is not wanted."""
        document = decoding.document(value)
        if not self._paths and (events := _common_events(document)) is not None:
            return events
        return self._events(decoding.decode(document))

    def _events(self, record: Any) -> list[Event]:
        if type(record) is list:
            return [event for element in record for event in self._events(element)]
        if record is None:
            return []
        if type(record) is not dict:
            raise UnusableError(
                Reason.UNKNOWN_SHAPE, f"The record {quoted(record)} is no JSON object; send objects."
            )
        if record.keys() == {"schema", "payload"}:
            return self._events(self._connect_payload(record))
        if "op" in record and "after" in record:
            return self._change_events(record)
        return self._object_events(record)

    def _connect_payload(self, envelope: dict[str, Any]) -> Any:
        payload = envelope["payload"]
        if type(payload) is str:
            payload = decoding.embedded(payload)
            if type(payload) is not dict or "schema" in payload:
                raise UnusableError(
                    Reason.UNKNOWN_SHAPE, "The payload is no event; send one JSON object in it."
                )
        # A path may start at the envelope, which is how the record looks on its topic.
        from_envelope = any(path.startswith("payload.") for path in self._paths)
        if from_envelope and type(payload) is dict and "schema" not in payload:
            return {**payload, "payload": payload}
        return payload

    def _change_events(self, change: dict[str, Any]) -> list[Event]:
        """Debezium's: only a new row is an event, unless --where says which changes are."""
        if (
            self._where.allowed.keys().isdisjoint(("op", "payload.op"))
            and change["op"] not in _DEBEZIUM_NEW_ROWS
        ):
            return []
        row = decoding.embedded(change["after"])
        return self._object_events({**row, **change, "after": row} if type(row) is dict else change)

    def _object_events(self, record: dict[str, Any]) -> list[Event]:
        network = _network_of(record)
        if network is None:
            return self._unlisted_events(record)
        if is_private(record):
            return []
        try:
            record = mastodon.unwrapped(record) if network is mastodon else record
            events: list[Event] = network.events(record)
        except msgspec.ValidationError as error:
            detail = f"The record looks like one of {network.NAME}, but is not ({error}); correct it."
            raise UnusableError(Reason.BAD_VALUE, detail) from None
        if events and self._paths:
            if not self._where.keeps(record):
                return []
            objects.override(events, record, self._chosen)
        return events

    def _unlisted_events(self, record: dict[str, Any]) -> list[Event]:
        if not self._paths and (response := twitter_v2.response_in(record)) and not self._is_post(record):
            return [] if is_private(record) else self._object_events(response)
        if (
            list in map(type, record.values())
            and not self._is_post(record)
            and (page := self._page_in(record))
        ):
            return [] if is_private(record) else self._events(page)
        if not self._where.keeps(record):
            return []
        own_actions = self._actions and "action" not in self._where.allowed
        event = objects.event_of(record, self._chosen, actions=self._actions, only_known_actions=own_actions)
        return [event] if event else []

    def _page_in(self, record: dict[str, Any]) -> list[Any] | None:
        """The posts in a wrapper such as {"statuses": [...], "search_metadata": {...}}."""
        lists = [value for value in record.values() if type(value) is list and value]
        pages = [
            one for one in lists if type(one[0]) is dict and (self._is_post(one[0]) or _network_of(one[0]))
        ]
        return pages[0] if len(pages) == 1 else None

    def _is_post(self, record: dict[str, Any]) -> bool:
        return "user" in fields.usual_fields_of(record) or any(
            fields.follow(record, path) is not fields.ABSENT for path in self._paths
        )


def _network_of(record: dict[str, Any]) -> ModuleType | None:
    if fields.is_own(record):
        return None
    for network in _NETWORKS:
        if network.recognises(record):
            return network
    return None


def _common_events(document: bytes) -> list[Event] | None:
    """A short cut for the commonest shapes, which decodes only the fields that matter. None for any other.

    What it returns must be what the long way would, or a verdict would depend on the order of keys.
    """
    try:
        if document.startswith(b'{"data":'):
            response = _decode_response(document)
            return response.events() if response.is_beyond_doubt else None
        if len(document) > _SMALLEST_FULL_TWEET:
            tweet = _decode_tweet(document)
            return None if tweet.may_be_marked else tweet.events()
        own = _decode_own(document)
    except ValueError:
        return None
    return [own] if own.user and (own.items or own.text) and not own.action else None
