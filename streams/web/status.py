"""The status of the whole cluster, merged from what each worker says of itself."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from streams.web.answers import ClusterStatus, LiveRecall
from streams.web.calls import Call
from streams.web.peers import NoAnswerError
from streams.worker.status import RECENT_REJECTS, WorkerStatus

DEADLINE = 2.0

Time = TypeVar("Time", int, float)


async def get_status(call: Call) -> ClusterStatus:
    """Workers, shards, lag, the last checkpoint and refit, live recall and recent rejects."""
    answers = await asyncio.gather(*(_ask(call, url) for url in call.service.peer_urls()))
    workers = [call.service.status(), *(answer for answer in answers if isinstance(answer, WorkerStatus))]
    silences = [answer for answer in answers if isinstance(answer, str)]
    return merge(call.service.settings.cluster.app_id, workers, silences)


async def own_status(call: Call) -> WorkerStatus:
    return call.service.status()


async def _ask(call: Call, url: str) -> WorkerStatus | str:
    try:
        return await call.peers.ask(url, "status", None, WorkerStatus, DEADLINE)
    except NoAnswerError as error:
        return str(error)


def merge(app_id: str, workers: list[WorkerStatus], silences: list[str]) -> ClusterStatus:
    """`workers` begins with the one that was asked; `silences` says why others are missing."""
    asked = workers[0]
    served = {shard for worker in workers for shard in worker.shards}
    rejects = [reject for worker in workers for reject in worker.recent_rejects]
    problems = [problem for worker in workers for problem in worker.problems]
    return ClusterStatus(
        app_id=app_id,
        model=asked.model,
        k=asked.k,
        shard_count=asked.shard_count,
        unserved_shards=sorted(set(range(asked.shard_count)) - served),
        lag=sum(worker.lag for worker in workers),
        events=sum(worker.events for worker in workers),
        events_per_second=sum(worker.events_per_second for worker in workers),
        skipped=sum(worker.skipped for worker in workers),
        stream_time=_latest(worker.stream_time for worker in workers),
        last_checkpoint=_latest(worker.last_checkpoint for worker in workers),
        refits=sum(worker.refits for worker in workers),
        last_refit=_latest(worker.last_refit for worker in workers),
        recall=_recall(workers),
        rejected=sum((Counter(worker.rejected) for worker in workers), Counter()),
        recent_rejects=sorted(rejects, key=lambda reject: -reject.time)[:RECENT_REJECTS],
        problems=list(dict.fromkeys([*silences, *problems])),
        workers=sorted(workers, key=lambda worker: worker.url),
    )


def _latest(times: Iterable[Time | None]) -> Time | None:
    return max(filter(None, times), default=None)


def _recall(workers: list[WorkerStatus]) -> dict[str, LiveRecall]:
    predictions, hits = Counter[str](), Counter[str]()
    for worker in workers:
        for model, recall in worker.recall.items():
            predictions[model] += recall.predictions
            hits[model] += recall.hits
    return {
        model: LiveRecall(count, hits[model], hits[model] / count if count else None)
        for model, count in predictions.items()
    }
