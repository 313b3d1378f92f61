"""`terec worker`."""

from typing import Annotated

from cyclopts import Parameter

from models.settings import EngineSettings
from streams.cluster.settings import ClusterSettings
from streams.reading.settings import ReadingSettings
from streams.web.settings import WebSettings
from streams.worker.settings import Settings, WorkerSettings

_FLAT = Parameter(name="*")


def worker(
    *,
    worker: Annotated[WorkerSettings, _FLAT],
    cluster: Annotated[ClusterSettings, _FLAT],
    web: Annotated[WebSettings, _FLAT],
    reading: Annotated[ReadingSettings, _FLAT],
    engine: Annotated[EngineSettings, _FLAT],
) -> None:
    """Learn from the events topic and publish each user's list. Start more to scale out."""
    from streams.worker.main import run_worker

    run_worker(Settings(cluster, worker, web, reading, engine))
