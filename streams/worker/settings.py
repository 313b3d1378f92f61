"""What a worker is told."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from models.durations import Seconds
from models.ranges import check_ranges
from models.settings import EngineSettings
from streams.cluster.settings import ClusterSettings
from streams.reading.settings import ReadingSettings
from streams.web.settings import WebSettings


@dataclass(frozen=True, kw_only=True)
class WorkerSettings:
    data_dir: Path = Path("terec-data")
    """Where the local copy of the state is kept. It can be deleted: Kafka has the original."""
    source: tuple[str, ...] = ()
    """Another topic to learn from, beside the events topic. It is never written to."""
    from_: str = "earliest"
    """Where to start in a topic that is new to this app id: earliest, latest or an ISO 8601 time."""
    readers: int = 1
    """How many workers read the input. More can take more records, but learn a backlog out of time order."""
    checkpoint_every: Seconds = 0.1
    """The time between checkpoints, which read_committed consumers wait for. Lag raises it, up to 1 s."""
    session_timeout: Seconds = 6
    """How long a worker may be silent before the others take over its users."""

    def __post_init__(self) -> None:
        check_ranges(
            self, {"readers": (1, 1024), "checkpoint_every": (0.01, 5), "session_timeout": (0.5, 300)}
        )
        if self.from_ not in ("earliest", "latest"):
            self.start_time()

    def start_time(self) -> float:
        """`from_`, when it is a time, in Unix seconds. It is compared with Kafka's timestamps."""
        try:
            start = datetime.fromisoformat(self.from_)
        except ValueError:
            raise ValueError(
                f"--from must be earliest, latest or a time such as 2024-05-01T12:00Z, not {self.from_!r}."
            ) from None
        return max(0, start.replace(tzinfo=start.tzinfo or UTC).timestamp())


@dataclass(frozen=True)
class Settings:
    cluster: ClusterSettings
    worker: WorkerSettings
    web: WebSettings
    reading: ReadingSettings
    engine: EngineSettings
