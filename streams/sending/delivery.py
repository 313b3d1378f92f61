"""Sends batches at their pace and, whatever stops it, can say how far it got."""

import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from rich.progress import MofNCompleteColumn

from models.posts import Posts
from streams.errors import UserError
from streams.sending.pacing import paced
from streams.sending.producer import EventProducer, NotDeliveredError
from streams.sending.settings import PaceSettings
from streams.terminal import progress_bar


class Sent(NamedTuple):
    records: int
    events: int
    skipped: int = 0
    bad: int = 0


def deliver(
    batches: Iterable[Posts],
    total: int | None,
    producer: EventProducer,
    pace: PaceSettings,
    stop: threading.Event | None,
    progress: bool,
    sent_before: int = 0,
) -> Sent:
    events = 0
    try:
        with progress_bar("Sending", MofNCompleteColumn(), progress) as bar:
            task = bar.add_task("", total=total)
            for posts in paced(batches, pace, stop or threading.Event()):
                with _uninterrupted():
                    producer.send(posts)
                    if total is None:  # The pipe may now stay silent for hours.
                        producer.confirm()
                events += len(posts.items.values)
                bar.advance(task, len(posts))
        with _uninterrupted():
            producer.confirm()
    except NotDeliveredError as error:
        raise _unfinished(f"Kafka did not take a batch ({error})", producer, sent_before) from None
    except UserError as error:
        raise _unfinished(str(error).removesuffix("."), producer, sent_before) from None
    except KeyboardInterrupt:
        if stop:
            raise
        with suppress(NotDeliveredError, KeyboardInterrupt):
            producer.confirm()
        raise _unfinished("Interrupted", producer, sent_before) from None
    return Sent(producer.confirmed, events)


def _unfinished(cause: str, producer: EventProducer, sent_before: int) -> UserError:
    done = sent_before + producer.confirmed
    if not done and not producer.in_doubt:
        return UserError(f"{cause}; nothing was sent.")
    doubt = f" and perhaps some of the next {producer.in_doubt:,}" if producer.in_doubt else ""
    return UserError(
        f"{cause}; Kafka has the first {done:,} records{doubt}, so send the rest with --resume {done}."
    )


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back a first Ctrl-C until the end, so that it never leaves the count of records sent in doubt."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []

    def hold(number: int, _frame: object) -> None:
        if caught:
            raise KeyboardInterrupt
        caught.append(number)

    handlers = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
