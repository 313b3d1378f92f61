"""Which errors a worker outlasts, and what it says of each."""

import asyncio
import errno
from typing import Any

from aiokafka import errors as kafka_errors

from streams.cluster.connection import UnreachableError
from streams.errors import UserError
from streams.state.rows import DamagedCopyError
from streams.state.snapshots import SupersededError
from streams.worker.housekeeping import TopicsChangedError

_KAFKA_TROUBLE = (kafka_errors.KafkaError, UnreachableError, OSError)
_DENIED = "Kafka denied us a right ({error}): `terec doctor` lists the ACLs to add."
# Trying again would only meet the same refusal.
_REFUSALS = {
    kafka_errors.TopicAuthorizationFailedError: _DENIED,
    kafka_errors.GroupAuthorizationFailedError: _DENIED,
    kafka_errors.ClusterAuthorizationFailedError: _DENIED,
    kafka_errors.TransactionalIdAuthorizationFailed: _DENIED,
    kafka_errors.InvalidSessionTimeoutError: (
        "Kafka refused the --session-timeout: choose one that its group.* settings allow."
    ),
    kafka_errors.InconsistentGroupProtocolError: (
        "Another program uses the consumer group of this --app-id: choose another."
    ),
    kafka_errors.InvalidTransactionTimeout: (
        "Kafka allows no transactions of a minute: raise the brokers' transaction.max.timeout.ms."
    ),
    kafka_errors.MessageSizeTooLargeError: (
        "Kafka refused a batch as too large: `terec doctor` says which topic's max.message.bytes to raise."
    ),
}


def first(error: Exception) -> Exception:
    """The one that ended a task group. The others usually follow from it."""
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def passing(error: Exception) -> str | None:
    """What to say of an error that going back to the last checkpoint can cure; None for any other."""
    if isinstance(error, DamagedCopyError | SupersededError | TopicsChangedError):
        return f"{error}; restoring from Kafka."
    if isinstance(error, kafka_errors.ProducerFenced | kafka_errors.CommitFailedError):
        return "Another worker has taken over, or a checkpoint was too late; going back to the last one."
    if isinstance(error, _KAFKA_TROUBLE) and _refusal(error) is None:
        return f"Kafka is not answering ({type(error).__name__}); going back to the last checkpoint."
    return None


def final(error: Exception) -> Exception:
    """What the worker exits with: a sentence for the operator, unless the fault is in terec."""
    if sentence := _refusal(error):
        return UserError(sentence)
    if isinstance(error, kafka_errors.KafkaError):
        return UnreachableError(f"Kafka did not complete a request ({error}): run `terec doctor`.")
    return error


def report_stray(loop: asyncio.AbstractEventLoop, details: dict[str, Any]) -> None:
    """For the event loop. aiokafka gives one failure to many futures, and it is news only the first time."""
    if not ("future" in details and isinstance(details.get("exception"), kafka_errors.KafkaError)):
        loop.default_exception_handler(details)


def _refusal(error: BaseException | None) -> str | None:
    """aiokafka wraps what ends one of its tasks in a plain KafkaError."""
    if error is None:
        return None
    if isinstance(error, OSError) and error.errno == errno.EMFILE:
        return "The worker may open no more files: raise `ulimit -n`, or give it fewer shards."
    sentence = _REFUSALS.get(type(error))
    return sentence.format(error=error) if sentence else _refusal(error.__cause__)
