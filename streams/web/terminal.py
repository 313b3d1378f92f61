"""A worker's answers, as the commands print them. Users' text is never markup or a control code."""

import json
import logging
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import msgspec
from rich.table import Column

from streams.logs import printable
from streams.terminal import number_column, print_table
from streams.web.answers import ClusterStatus, FreshList
from streams.worker.status import WorkerStatus

log = logging.getLogger(__name__)

_RECENT_REJECTS = 5


def print_json(answer: msgspec.Struct) -> None:
    # ASCII only, so that no character of an item can steer the terminal.
    print(json.dumps(msgspec.to_builtins(answer)))


def print_list(fresh: FreshList) -> None:
    if fresh.degraded:
        log.warning("No worker holds this user's shard just now, so this is what is trending.")
    if not fresh.items:
        print("No items: nothing has been learned yet, or nothing passes the filters.")
        return
    count = f"{fresh.events:,} event{'s' * (fresh.events != 1)}"
    learned = f"from {count}" if fresh.events else "who has no events yet"
    print(printable(f"For {fresh.user}, {learned}, by {fresh.model}:"))
    rows = ((str(rank), f"{one.score:.3f}", one.reason, one.label) for rank, one in enumerate(fresh.items, 1))
    # The item comes last, where wide or right-to-left text cannot disturb the columns.
    print_table([number_column("Rank"), number_column("Score"), Column("Reason"), Column("Item")], rows)


def print_status(status: ClusterStatus) -> None:
    served = status.shard_count - len(status.unserved_shards)
    stream_time = (
        status.stream_time and f"{datetime.fromtimestamp(status.stream_time, UTC):%Y-%m-%d %H:%M:%S} UTC"
    )
    facts = {
        "App id": status.app_id,
        "Model": status.model,
        "Shards": f"{served} of {status.shard_count} served",
        "Events": f"{status.events:,} since the workers started, {status.events_per_second:,.0f} a second",
        "Lag": f"{status.lag:,}",
        "Stream time": stream_time or "none yet",
        "Last checkpoint": _ago(status.last_checkpoint),
        "Last refit": _ago(status.last_refit),
        f"Live Recall@{status.k}": _recall(status),
        "Rejected": ", ".join(f"{count:,} {reason}" for reason, count in status.rejected.items()) or "none",
    }
    for name, fact in facts.items():
        print(printable(f"{name:<18}{fact}"))
    print()
    columns = [
        Column("Worker"),
        Column("State"),
        Column("Shards"),
        number_column("Lag"),
        number_column("Events/s"),
    ]
    print_table(columns, map(_worker_row, status.workers))
    if status.recent_rejects or status.problems:
        print()
    for reject in status.recent_rejects[:_RECENT_REJECTS]:
        print(printable(f"Rejected at {reject.topic}/{reject.partition}/{reject.offset}: {reject.detail}"))
    for problem in status.problems:
        print(printable(f"Problem: {problem}"))


def _worker_row(worker: WorkerStatus) -> Sequence[str]:
    shards = " ".join(map(str, worker.shards)) or "none"
    return worker.url, worker.state, shards, f"{worker.lag:,}", f"{worker.events_per_second:,.0f}"


def _recall(status: ClusterStatus) -> str:
    measured = [
        f"{model} {live.recall:.3f}" for model, live in status.recall.items() if live.recall is not None
    ]
    return ", ".join(measured) or "not measured yet"


def _ago(moment: float | None) -> str:
    return "not yet" if moment is None else f"{timedelta(seconds=max(0, round(time.time() - moment)))} ago"
