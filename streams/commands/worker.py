"""`terec worker`."""

from models.settings import EngineSettings
from streams.cluster.settings import ClusterSettings
from streams.reading.settings import ReadingSettings
from streams.web.settings import WebSettings
from streams.worker.settings import Settings, WorkerSettings


def worker(
    *,
    worker: WorkerSettings,
    cluster: ClusterSettings,
    web: WebSettings,
    reading: ReadingSettings,
    engine: EngineSettings,
) -> None:
    """Learn from the events topic and publish each user's list. Start more to scale out."""
    from streams.worker.main import run_worker

    run_worker(Settings(cluster, worker, web, reading, engine))
