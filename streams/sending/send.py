"""Sending posts, or files of them, to the events topic."""

import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from rich.progress import TaskProgressColumn

from models.posts import Posts
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError
from streams.reading.files import File
from streams.reading.settings import FileSettings
from streams.sending.delivery import Sent, deliver
from streams.sending.producer import event_producer
from streams.sending.settings import PaceSettings
from streams.sending.spool import Spool
from streams.terminal import progress_bar

_UNPACED = PaceSettings()


def send_posts(
    posts: Posts,
    cluster: ClusterSettings,
    pace: PaceSettings = _UNPACED,
    *,
    stop: threading.Event | None = None,
) -> Sent:
    """A record for each row, in the order given. Returns once Kafka has them all, or `stop` is set."""
    with event_producer(cluster) as producer:
        return deliver([posts], len(posts), producer, pace, stop, progress=False)


def send_files(
    paths: Sequence[Path | str],
    settings: FileSettings,
    cluster: ClusterSettings,
    pace: PaceSettings = _UNPACED,
    *,
    stop: threading.Event | None = None,
    progress: bool = False,
    resume: int = 0,
) -> Sent:
    """Files are read to the end before anything is sent, so that a bad row leaves nothing half done.

    They go out merged in the order of time, less the first `resume` records. Pipes cannot wait for
    that: their rows follow as they come, and a bad one is named and left out.
    """
    sources = [File(path, settings) for path in paths]
    pipes = [source for source in sources if source.size is None]
    with event_producer(cluster) as producer, tempfile.TemporaryFile() as scratch:
        spool = Spool(scratch)
        _read_into(spool, [source for source in sources if source.size is not None], progress)
        if resume > spool.count and not pipes:
            raise UserError(
                f"--resume {resume} is past the {spool.count:,} records to send; give the same files."
            )
        batches = _after(resume, chain(spool.in_time_order(), *(pipe.batches(go_on=True) for pipe in pipes)))
        total = None if pipes else spool.count - resume
        sent = deliver(batches, total, producer, pace, stop, progress, resume)
    tallies = [source.tally for source in sources]
    return sent._replace(skipped=sum(one.skipped for one in tallies), bad=sum(one.bad for one in tallies))


def _read_into(spool: Spool, files: list[File], progress: bool) -> None:
    with progress_bar("Reading", TaskProgressColumn(), progress and bool(files)) as bar:
        task = bar.add_task("", total=sum(file.size or 0 for file in files))
        for posts in chain.from_iterable(file.batches() for file in files):
            spool.add(posts)
            bar.update(task, completed=sum(file.position for file in files))


def _after(count: int, batches: Iterable[Posts]) -> Iterator[Posts]:
    for posts in batches:
        if count < len(posts):
            yield posts.take(slice(count, None)) if count > 0 else posts
        count -= len(posts)
