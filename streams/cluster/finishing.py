"""Running a command's work with both Kafka clients, so that a failure of either ends in one sentence."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from aiokafka.errors import KafkaError

from streams.cluster.clients import explaining_errors
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError

Result = TypeVar("Result")


def finish(work: Coroutine[Any, Any, Result], cluster: ClusterSettings) -> Result:
    try:
        with explaining_errors(cluster):
            return asyncio.run(work)
    except KafkaError as error:
        raise UserError(
            f"Kafka did not complete a request ({type(error).__name__}): run `terec doctor`, and then this "
            "command again."
        ) from error
