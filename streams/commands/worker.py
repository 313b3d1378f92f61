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
    worker: Annotated[WorkerSettings, _FLAT] = WorkerSettings(),  # noqa: B008
    cluster: Annotated[ClusterSettings, _FLAT] = ClusterSettings(),  # noqa: B008
    web: Annotated[WebSettings, _FLAT] = WebSettings(),  # noqa: B008
    reading: Annotated[ReadingSettings, _FLAT] = ReadingSettings(),  # noqa: B008
    engine: Annotated[EngineSettings, _FLAT] = EngineSettings(),  # noqa: B008
) -> None:
    """Learn from the events topic and publish each user's list. Start more to scale out."""
    from streams.worker.main import run_worker

    run_worker(Settings(cluster, worker, web, reading, engine))
