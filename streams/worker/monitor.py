"""Where the worker's parts report what happens, for the log, the metrics and the status."""

import logging
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from models.engine import Engine
from streams.reading.rejections import Reason
from streams.state.format import ThemesManifest
from streams.worker.metrics import Metrics, totals
from streams.worker.settings import Settings
from streams.worker.status import RECENT_REJECTS, Recall, Reject, State, WorkerStatus

logger = logging.getLogger(__name__)

BACKLOG_POSTS = 20_000
"""With so many waiting, a worker cares less for the delay of each than for catching up."""
_RATE_SECONDS = 5
_POSTS_PER_LATENCY_SAMPLE = 256


class Monitor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.url = ""
        """Where other workers reach this one."""
        self.state: State = "starting"
        self.shards: list[int] = []
        self.themes: ThemesManifest | None = None
        self._lag: Callable[[], int] = lambda: 0
        self._problems: dict[str, str] = {}
        self._rejects: deque[Reject] = deque(maxlen=RECENT_REJECTS)
        self._recent_events: deque[tuple[float, int]] = deque()
        self._counted_recall: dict[str, tuple[int, int]] = {}
        self._last_checkpoint: float | None = None
        self._stream_time: int | None = None

        self.metrics = metrics = Metrics()
        """What is only counted goes straight to these."""
        metrics.shard_count.set(settings.engine.shards)
        metrics.ready.set_function(lambda: self.state == "serving")
        metrics.shards.set_function(lambda: len(self.shards))
        metrics.problems.set_function(lambda: len(self._problems))
        metrics.lag.set_function(self.lag)
        metrics.stream_time.set_function(lambda: self._stream_time or 0)
        metrics.last_checkpoint.set_function(lambda: self._last_checkpoint or 0)
        metrics.last_refit.set_function(lambda: self.themes.fitted if self.themes else 0)
        # A counter that first appears at 1 shows Prometheus no increase.
        for reason in Reason:
            metrics.rejected.labels(reason)

    def lag(self) -> int:
        return self._lag()

    def backlog(self) -> float:
        """From 0 when caught up, to 1 when `BACKLOG_POSTS` or more are waiting."""
        return min(self._lag() / BACKLOG_POSTS, 1)

    def serving(self, shards: list[int], restore_seconds: float, lag: Callable[[], int]) -> None:
        self.state, self.shards, self._lag = "serving", shards, lag
        self.metrics.restore_duration.observe(restore_seconds)
        self.solved("restart")
        self.solved("kafka")

    def not_serving(self) -> None:
        self.state, self.shards = "rebalancing", []
        # The lag that was last known: a worker that cannot work has not caught up by that.
        lag = self.lag()
        self._lag = lambda: lag

    def restarting(self, sentence: str) -> None:
        self.state = "waiting-for-kafka"
        self.metrics.restarts.inc()
        self.problem("restart", sentence)

    def problem(self, key: str, sentence: str) -> None:
        """Logged once, and in the status until it is `solved`."""
        if key not in self._problems:
            logger.warning("%s", sentence)
        self._problems[key] = sentence

    def solved(self, key: str) -> None:
        self._problems.pop(key, None)

    def input_lost(self, topic: str, sentence: str) -> None:
        logger.error("%s", sentence)
        self._problems[f"lost {topic}"] = sentence
        self.metrics.input_losses.labels(topic).inc()

    def rejected(self, by_reason: dict[str, int], latest: list[Reject]) -> None:
        self._rejects.extendleft(latest)
        for reason, count in by_reason.items():
            self.metrics.rejected.labels(reason).inc(count)

    def answered(self, produced: list[np.ndarray]) -> None:
        """The lists are out for the posts with these Kafka timestamps."""
        now = time.time()
        for timestamps in produced:
            for milliseconds in timestamps[::_POSTS_PER_LATENCY_SAMPLE].tolist():
                if milliseconds:
                    self.metrics.latency.observe(max(0, now - milliseconds / 1000))

    def engine_replaced(self) -> None:
        self._counted_recall = {}

    def note_durable(self, stream_time: int) -> None:
        """Having nothing to commit is as good as a checkpoint."""
        self._last_checkpoint, self._stream_time = time.time(), stream_time or None

    def checkpointed(self, events: int, seconds: float, engine: Engine) -> None:
        self.note_durable(engine.time)
        self._recent_events.append((time.time(), events))
        while self._recent_events[0][0] < time.time() - _RATE_SECONDS:
            self._recent_events.popleft()
        if events:
            self.metrics.events.inc(events)
            self.metrics.checkpoint_duration.observe(seconds)
        for model, (predictions, hits) in engine.recall().items():
            counted = self._counted_recall.get(model, (0, 0))
            self.metrics.predictions.labels(model).inc(predictions - counted[0])
            self.metrics.hits.labels(model).inc(hits - counted[1])
            self._counted_recall[model] = predictions, hits

    def refitted(self, seconds: float) -> None:
        self.metrics.refits.inc()
        self.metrics.refit_duration.observe(seconds)
        self.solved("refit")

    def refit_failed(self, error: Exception) -> None:
        self.metrics.refit_failures.inc()
        self.problem(
            "refit", f"A refit failed ({type(error).__name__}: {error}); the last themes stay in use."
        )

    def status(self) -> WorkerStatus:
        engine, metrics, hits = self._settings.engine, self.metrics, totals(self.metrics.hits)
        recent = sum(events for at, events in self._recent_events if at > time.time() - _RATE_SECONDS)
        return WorkerStatus(
            url=self.url,
            state=self.state,
            model=engine.model,
            k=engine.k,
            shard_count=engine.shards,
            shards=self.shards,
            lag=self.lag(),
            events=totals(metrics.events)[""],
            events_per_second=recent / _RATE_SECONDS,
            skipped=totals(metrics.skipped)[""],
            stream_time=self._stream_time,
            last_checkpoint=self._last_checkpoint,
            refits=totals(metrics.refits)[""],
            last_refit=self.themes.fitted if self.themes else None,
            refit_seconds=self.themes.seconds if self.themes else None,
            recall={
                model: Recall(count, hits[model]) for model, count in totals(metrics.predictions).items()
            },
            rejected={reason: count for reason, count in totals(metrics.rejected).items() if count},
            recent_rejects=list(self._rejects),
            problems=list(self._problems.values()),
        )
