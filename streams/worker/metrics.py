"""The worker's Prometheus metrics."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

_FAST = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)
_SLOW = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(namespace="terec", registry=self.registry)
        counter, gauge, histogram = self._counter, self._gauge, self._histogram

        self.events = counter("events", "Events learned and checkpointed.")
        self.skipped = counter("skipped", "Messages with nothing to learn, such as posts without hashtags.")
        self.rejected = counter("rejected", "Records that could not be used.", "reason")
        self.input_losses = counter("input_losses", "Times that unread input was found to be gone.", "topic")
        self.recommendations = counter("recommendations", "Lists sent to the recommendations topic.")
        self.predictions = counter(
            "predictions", "Events that were ranked before they were learned.", "model"
        )
        self.hits = counter("hits", "Predictions whose item was in the list.", "model")
        self.refits = counter("refits", "TCAM refits that this worker has finished.")
        self.refit_failures = counter("refit_failures", "TCAM refits that failed.")
        self.restarts = counter("restarts", "Times that an error made the worker restore its state.")
        self.restored = counter("restored_records", "Changelog records read in restoring shards.")

        self.ready = gauge("ready", "1 while the worker is restored and serving.")
        self.shards = gauge("shards", "Shards that this worker serves.")
        self.shard_count = gauge("configured_shards", "Shards that the app id has.")
        self.problems = gauge("problems", "Problems that `terec status` would list.")
        self.lag = gauge("consumer_lag_records", "Records yet to be read, and posts yet to be learned.")
        self.stream_time = gauge("stream_timestamp_seconds", "The stream's own time.")
        self.last_checkpoint = gauge(
            "last_checkpoint_timestamp_seconds", "When all learned was last durable."
        )
        self.last_refit = gauge("last_refit_timestamp_seconds", "When the themes in use were fitted.")
        self.snapshot_size = gauge("snapshot_bytes", "The size of the last item snapshot that it saved.")

        self.latency = histogram(
            "event_latency_seconds", "From a record's timestamp to its list; sampled.", _FAST
        )
        self.checkpoint_duration = histogram(
            "checkpoint_duration_seconds", "How long checkpoints take.", _FAST
        )
        self.refit_duration = histogram("refit_duration_seconds", "How long refits take.", _SLOW)
        self.restore_duration = histogram(
            "restore_duration_seconds", "From an assignment to serving it.", _SLOW
        )

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="terec", registry=self.registry)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(name, meaning, namespace="terec", registry=self.registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(name, meaning, namespace="terec", registry=self.registry, buckets=buckets)


def totals(counter: Counter) -> dict[str, int]:
    """By the value of the counter's one label, or under "" if it has none."""
    samples = (sample for metric in counter.collect() for sample in metric.samples)
    return {next(iter(sample.labels.values()), ""): int(sample.value) for sample in samples}
