"""Starting the demo's three parts in order, and stopping them in reverse."""

import logging
import os
import shutil
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from streams.cluster.settings import ClusterSettings
from streams.command_line.sources import as_variables
from streams.demo.stream import Stream
from streams.errors import UserError
from streams.local_kafka.broker import Broker
from streams.processes import LOOPBACK, TEREC, Child, free_port, port_is_free, require_free_port
from streams.sending.send import send_posts
from streams.web.settings import FIRST_PORT, ClientSettings, WebSettings
from streams.worker.settings import WorkerSettings

log = logging.getLogger(__name__)

_KAFKA_PORT = 9092


def run_demo(
    stream: Stream,
    kafka_port: int | None,
    data_dir: Path | None,
    web: WebSettings,
    settings: Sequence[object],
) -> None:
    kafka_port = _port(kafka_port, _KAFKA_PORT, "--kafka-port")
    web = replace(web, port=_port(web.port, FIRST_PORT, "--port"))
    url = ClientSettings(host=web.host, port=web.port).worker_url
    with ExitStack() as parts:
        # Apart from what `terec kafka` and workers keep there, which must not get the demo's events.
        folder = (data_dir or Path(parts.enter_context(TemporaryDirectory(prefix="terec-demo-")))) / "demo"
        log.info("Starting Kafka on port %d.", kafka_port)
        broker = parts.enter_context(Broker(folder / "kafka", kafka_port))
        cluster = ClusterSettings(broker=broker.address)

        worker = _start_worker(cluster, web, WorkerSettings(data_dir=folder), stream.reading, *settings)
        parts.callback(worker.stop, patience=5)
        while not _is_ready(url):
            _require_running(broker, worker)

        send_posts(stream.history, cluster)
        print(_welcome(url, web.port, kafka_port), flush=True)

        stop = threading.Event()
        sender = parts.enter_context(ThreadPoolExecutor(1))
        parts.callback(stop.set)
        replay = sender.submit(send_posts, stream.live, cluster, stream.pace, stop=stop)
        while not replay.done():
            _require_running(broker, worker)
        replay.result()
        log.info("The whole stream has been sent. The page stays up until Ctrl-C.")
        while True:
            _require_running(broker, worker)


def _port(given: int | None, usual: int, flag: str) -> int:
    if not given:
        return usual if port_is_free(usual) else free_port()
    require_free_port(given, flag)
    return given


def _start_worker(*settings: object) -> Child:
    # Variables meant for a real cluster must not point the demo's worker at it.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TEREC_")}
    return Child([*TEREC, "worker"], env=environment | as_variables(*settings))


def _is_ready(url: str) -> bool:
    # Not urllib, which would ask a proxy from the environment for this machine's own address.
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=5)) as connection:
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False


def _require_running(broker: Broker, worker: Child) -> None:
    time.sleep(0.1)
    if broker.process.poll() is not None:
        raise broker.failure()
    if worker.poll() is not None:
        raise UserError("The demo's worker has stopped: its last message, above, says why.")


def _welcome(url: str, port: int | None, kafka_port: int) -> str:
    # After `make demo`, the command is in a virtual environment that has not been activated.
    terec = "terec" if shutil.which("terec") else os.path.relpath(Path(sys.executable).with_name("terec"))
    at_kafka = "" if kafka_port == _KAFKA_PORT else f" --broker {LOOPBACK}:{kafka_port}"
    at_worker = "" if port == FIRST_PORT else f" --port {port}"
    return (
        f"\nThe page is at {url}\n\n"
        f"In another terminal, try `{terec} watch{at_kafka}` or `{terec} status{at_worker}`.\n"
        "Ctrl-C stops everything.\n"
    )
