"""`terec kafka`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

Port = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))]


def kafka(*, port: Port = 9092, data_dir: Path = Path("terec-data")) -> None:
    """Run a one-node Apache Kafka on loopback, until Ctrl-C.

    Parameters
    ----------
    port
        The port to listen on.
    data_dir
        Topics are kept in the folder `kafka` inside this one.
    """
    from streams.local_kafka.broker import Broker

    with Broker(data_dir / "kafka", port) as broker:
        print(f"Kafka is listening on {broker.address}. Ctrl-C stops it.", file=sys.stderr)
        broker.process.wait()
        raise broker.failure()
