"""`terec demo`."""

from contextlib import suppress
from pathlib import Path

from cyclopts.types import Port

from models.settings import EngineSettings
from streams.logs import LogSettings
from streams.reading.settings import FileSettings
from streams.sending.settings import PaceSettings
from streams.web.settings import WebSettings


def demo(
    file: Path | None = None,
    /,
    *,
    kafka_port: Port | None = None,
    data_dir: Path | None = None,
    pace: PaceSettings,
    web: WebSettings,
    reading: FileSettings,
    engine: EngineSettings,
    logs: LogSettings,
) -> None:
    """Run a local Kafka and a worker, replay a stream into them, and print the address of the page.

    Parameters
    ----------
    file
        The events to replay. Without it, a generated stream with communities and bursts.
    kafka_port
        Kafka's port. Without it, 9092 if that is free.
    data_dir
        Keep the topics and state in the folder `demo` inside this one, instead of deleting them at the end.
    """
    from streams.demo.running import run_demo
    from streams.demo.stream import stream_of

    with suppress(KeyboardInterrupt):
        stream = stream_of(file, reading, pace)
        run_demo(stream, kafka_port, data_dir, web, [engine, logs])
