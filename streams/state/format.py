"""What terec stores in Kafka, beside the engine's own rows and updates.

State of a released version must open in every later one: add a field with a default, or raise
`VERSION` and migrate.
"""

from typing import Any

import msgspec

VERSION = 2
"""Version 1 is read as it lies, but for `models.items.migrating`. Its workers could not read today's rows."""

# The changelog holds the engine's rows and, under this key, the shard's `Checkpoint`.
CHECKPOINT_KEY = b"!checkpoint"

# The snapshots topic holds manifests, which are small and always read, and the chunks that they point to.
MANIFESTS, CHUNKS = 0, 1
LAYOUT_KEY, ITEMS_KEY, THEMES_KEY, SOURCE_PREFIX = b"layout", b"items", b"themes", b"source/"

# Left by `terec reset`: the changelog holds only forget markers, and the first worker writes the layout.
FRESH_KEY = b"fresh"

# More lists than any transaction holds. A new owner skips this many versions, so that its lists
# outrank the aborted ones which a consumer that reads uncommitted may have seen.
VERSIONS_PER_TRANSACTION = 1_000_000

# The position of the last post applied, by source. `streams.worker.batches` defines both numbers.
Marks = dict[int, int]


class Checkpoint(msgspec.Struct):
    """Where a shard stands. It is committed in one transaction with all that led up to it."""

    offset: int = 0
    """The first record of the shards topic that is not wholly learned."""
    marks: Marks = {}
    updates: int = 0
    """How many item updates the shard has published."""
    version: int = 0
    """Of the last list that it published."""
    deletions: int = 0
    """How many tombstones it has written to the changelog."""
    blocks: int = 0
    """The engine's digest of the blocked items at the last sweep of the rows."""
    swept: float = 0.0
    """When that sweep ended, in Unix seconds."""


class NumberedUpdate(msgspec.Struct, frozen=True):
    """A record of the item-updates topic: what one shard added to the item side."""

    number: int
    """From 1, without gaps, in each shard."""
    marks: Marks
    time: int
    """The stream's time when it was committed."""
    content: bytes


class Cursor(msgspec.Struct, frozen=True):
    """How much of one shard's item updates an item side holds."""

    number: int = 0
    offset: int = 0
    """No later update lies before this offset of the item-updates topic."""
    marks: Marks = {}


class Layout(msgspec.Struct, frozen=True):
    """The first manifest that an app id gets."""

    version: int
    shape: dict[str, Any]
    """The settings that the state depends on."""
    topic_ids: dict[str, str]
    """Of the topics that hold state, by name."""


class Source(msgspec.Struct, frozen=True):
    """An input topic as it was first met."""

    topic_id: str
    starts: dict[int, int]
    """The first offset to read, by partition. A partition added since is read from 0."""

    def accepts_commit(self, metadata: str) -> bool:
        """Workers commit with the topic's id. An offset without one was set by an operator."""
        return metadata in ("", self.topic_id)


class Blob(msgspec.Struct, frozen=True):
    """Where a large value lies: compressed, in consecutive chunks."""

    offset: int
    chunks: int
    size: int


class ItemsManifest(msgspec.Struct, frozen=True):
    blob: Blob
    cursors: list[Cursor]
    """By shard: the item updates that the snapshot covers."""


class ThemesManifest(msgspec.Struct, frozen=True):
    blob: Blob
    fitted: float
    """When the refit ended, in Unix seconds."""
    seconds: float
    """How long it took."""
