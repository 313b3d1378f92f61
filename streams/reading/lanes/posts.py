"""The lane for whole posts, with `items`, `text` or both, as producers and `terec send` write them."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from models.posts import Posts, Ragged, starts_of
from streams.reading import hashtags, limits
from streams.reading.events import hash_of_id
from streams.reading.lanes.lane import NO_TIME, Lane, Name, Number, Taken, Values
from streams.reading.names import SURELY_FEW_ENOUGH

_USER, _TEXT = attrgetter("user"), attrgetter("text")


class WholePost(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    user: Name | Number
    items: Annotated[list[Name | Number], msgspec.Meta(min_length=1)] | None = None
    text: str = ""
    time: Number = NO_TIME
    id: Name | Number | None = None
    id_hash: Annotated[int, msgspec.Meta(ge=1)] | None = None


class PostLane(Lane):
    stand_in = WholePost("-", ["-"], time=0)

    def read(self, values: Values, timestamps_ms: Sequence[int]) -> Taken:
        events: list[WholePost] = self._events(values)
        tags, words = zip(*map(hashtags.split, map(_TEXT, events)), strict=True)
        runs: list[Any] = [event.items or found for event, found in zip(events, tags, strict=True)]
        written = Ragged.of(runs)
        items, labels, named_well = self._distinct(written)
        times, timely = self._times(events, timestamps_ms)
        count = len(events)
        posts = Posts(
            user=np.fromiter(map(str, map(_USER, events)), object, count),
            time=times,
            items=items,
            labels=labels,
            shown=Ragged(np.zeros(count + 1, np.int64), np.empty(0, object)),
            text=np.fromiter((text[: limits.TEXT_CHARACTERS] for text in words), object, count),
            id=np.fromiter((hash_of_id(event.id, event.id_hash) for event in events), np.uint64, count),
            weight=np.ones(count, np.float32),
            action=np.zeros(count, np.uint8),
        )
        has_items = written.lengths > 0
        # Without items or text a record is at fault; with text that holds no hashtag it is skipped.
        settled = timely & named_well & (has_items | posts.text.astype(bool))
        origin = (settled & has_items).nonzero()[0]
        return Taken(posts if len(origin) == count else posts.take(origin), origin, settled)

    def _distinct(self, written: Ragged) -> tuple[Ragged, Ragged, np.ndarray]:
        """Each post's distinct items, their first spellings, and which posts have no doubtful item."""
        lengths, count = written.lengths, len(written.values)
        owners = np.arange(len(lengths)).repeat(lengths)
        items = np.fromiter(map(self._spellings.__getitem__, written.values), object, count)
        labels = np.fromiter(map(self._spellings.labels.get, written.values), object, count)
        named_well = lengths <= SURELY_FEW_ENOUGH
        named_well[owners[~items.astype(bool)]] = False
        first: dict[tuple[int, str], int] = {}
        places = map(first.setdefault, zip(owners.tolist(), items, strict=True), range(count))
        kept = np.fromiter(places, np.int64, count) == np.arange(count)
        starts = starts_of(np.bincount(owners[kept], minlength=len(lengths)))
        return Ragged(starts, items[kept]), Ragged(starts, labels[kept]), named_well
