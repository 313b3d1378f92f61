"""`terec kafka`."""

import sys
from contextlib import suppress
from pathlib import Path

from cyclopts.types import Port

from streams.worker.settings import WorkerSettings


def kafka(*, port: Port = 9092, data_dir: Path = WorkerSettings.data_dir) -> None:
    """Run a one-node Apache Kafka on loopback, until Ctrl-C.

    Parameters
    ----------
    port
        The port to listen on; 0 takes any free one.
    data_dir
        Topics are kept in the folder `kafka` inside this one.
    """
    from streams.local_kafka.broker import Broker
    from streams.processes import free_port

    with suppress(KeyboardInterrupt), Broker(data_dir / "kafka", port or free_port()) as broker:
        print(f"Kafka is listening on {broker.address}. Ctrl-C stops it.", file=sys.stderr)
        broker.process.wait()
        raise broker.failure()
