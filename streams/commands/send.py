"""`terec send`."""

import sys
from json import dumps

from cyclopts.types import NonNegativeInt

from streams.cluster.settings import ClusterSettings
from streams.errors import UserError
from streams.reading.settings import FileSettings
from streams.sending.settings import PaceSettings


def send(
    files: list[str],
    /,
    *,
    resume: NonNegativeInt = 0,
    json: bool = False,
    pace: PaceSettings,
    reading: FileSettings,
    cluster: ClusterSettings,
) -> None:
    """Put the events of files on the events topic, in the order of time.

    Parameters
    ----------
    files
        CSV, TSV, JSON, JSON Lines, Parquet or xlsx, compressed or not. With -, standard input.
    resume
        Leave out this many records at the start, to finish a send that was interrupted.
    json
        Print the counts as JSON.
    """
    from streams.cluster.layout import Topics
    from streams.sending.send import send_files

    sent = send_files(files, reading, cluster, pace, progress=True, resume=resume)
    topic = Topics(cluster.app_id).events
    if json:
        print(dumps({"topic": topic, **sent._asdict()}))
    else:
        records = f"{sent.records:,} sent, {sent.skipped:,} skipped, {sent.bad:,} bad"
        print(f"Sent {sent.events:,} event{'s' * (sent.events != 1)} to {topic} (records: {records}).")
    if sent.bad and not reading.skip_bad_rows:
        sys.stdout.flush()
        raise UserError("The bad rows named above were not sent; correct them and send only those.")
