"""What a worker says of itself."""

from typing import Literal

import msgspec

State = Literal["starting", "rebalancing", "restoring", "serving", "waiting-for-kafka"]
RECENT_REJECTS = 20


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


class Totals(msgspec.Struct, frozen=True, kw_only=True):
    """What is said alike of one worker and of them all."""

    model: str
    k: int
    shard_count: int
    lag: int
    """Records yet to be read, and posts yet to be learned."""
    events: int
    events_per_second: float
    skipped: int
    stream_time: int | None
    last_checkpoint: float | None
    refits: int
    last_refit: float | None
    """Of the themes in use, whichever worker made them."""
    rejected: dict[str, int]
    """By reason."""
    recent_rejects: list[Reject]
    """Newest first."""
    problems: list[str]


class WorkerStatus(Totals, frozen=True, kw_only=True):
    """Totals are since this worker started."""

    url: str
    state: State
    shards: list[int]
    """Those that this worker serves."""
    refit_seconds: float | None
    recall: dict[str, Recall]
    """Of the serving model and the yardsticks, on a sample of posts, ranked before they were learned."""
