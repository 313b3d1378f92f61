from streams.web.status import merge
from streams.worker.status import Recall, Reject, WorkerStatus


def worker(url, shards, recall, rejected_at, checkpoint):
    return WorkerStatus(
        url=url, state="serving", model="blend", k=10, shard_count=4, shards=shards, lag=1, events=10,
        events_per_second=2.0, skipped=0, stream_time=None, last_checkpoint=checkpoint, refits=1,
        last_refit=None, refit_seconds=None, recall={"blend": recall, "trending": Recall(0, 0)},
        rejected={"not-json": 1}, recent_rejects=[Reject(rejected_at, "not-json", "", "events", 0, 0)],
        problems=["The same trouble."],
    )  # fmt: skip


def test_workers_statuses_merge_into_the_clusters():
    workers = [worker("b", [0], Recall(90, 9), 5.0, None), worker("a", [2, 3], Recall(10, 10), 7.0, 3.0)]
    status = merge("app", workers, ["One is silent."])
    assert (status.events, status.lag, status.rejected) == (20, 2, {"not-json": 2})
    assert (status.unserved_shards, status.last_checkpoint, status.last_refit) == ([1], 3.0, None)
    assert (status.recall["blend"].recall, status.recall["trending"].recall) == (0.19, None)
    assert [reject.time for reject in status.recent_rejects] == [7.0, 5.0]
    assert status.problems == ["One is silent.", "The same trouble."]
