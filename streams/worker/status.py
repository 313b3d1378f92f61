"""What a worker says of itself."""

from typing import Literal

import msgspec

State = Literal["starting", "rebalancing", "restoring", "serving", "waiting-for-kafka"]


class Reject(msgspec.Struct, frozen=True):
    time: float
    """When it was rejected, in Unix seconds."""
    reason: str
    detail: str
    topic: str
    partition: int
    offset: int


class Recall(msgspec.Struct, frozen=True):
    predictions: int
    hits: int


class WorkerStatus(msgspec.Struct, frozen=True, kw_only=True):
    """Totals are since this worker started."""

    url: str
    state: State
    model: str
    k: int
    shard_count: int
    shards: list[int]
    """Those that this worker serves."""
    lag: int
    """Records that it has yet to read, and posts that it has yet to learn."""
    events: int
    events_per_second: float
    skipped: int
    stream_time: int | None
    last_checkpoint: float | None
    refits: int
    last_refit: float | None
    """Of the themes in use, whichever worker made them."""
    refit_seconds: float | None
    recall: dict[str, Recall]
    """Of the serving model and the yardsticks, on a sample of posts, ranked before they were learned."""
    rejected: dict[str, int]
    """By reason."""
    recent_rejects: list[Reject]
    """Newest first."""
    problems: list[str]
