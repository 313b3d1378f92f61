"""What a chaos run does to a fleet. Each fault puts back what it took away, and leaves the rest to terec."""

import shutil
import signal
import time
from contextlib import suppress

import psutil
from kafka import TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType

from streams.cluster import clients
from tests.chaos import disks
from tests.running import eventually
from tests.traffic import bounds_of, consume, consumer_of

FAULTS = {}


class MissedError(Exception):
    """The moment that a fault waits for did not come, so it does not count."""


def fault(function):
    FAULTS[function.__name__.replace("_", "-")] = function
    return function


@fault
def kill(fleet):
    _kill_and_restart(fleet.any_worker())


@fault
def kill_in_checkpoint(fleet):
    """Freeze a worker, and kill it only if Kafka then has one of its changelog writes uncommitted."""
    worker = fleet.any_worker()
    shards = fleet.own_status(worker).get("shards", [])
    changelogs = [TopicPartition(fleet.topics.changelog, shard) for shard in shards]
    with (
        consumer_of(fleet.cluster) as written,
        consumer_of(fleet.cluster, isolation_level="read_committed") as committed,
    ):

        def caught():
            worker.process.send_signal(signal.SIGSTOP)
            time.sleep(0.02)
            if written.end_offsets(changelogs) != committed.end_offsets(changelogs):
                return True
            worker.process.send_signal(signal.SIGCONT)
            time.sleep(fleet.random.uniform(0, 0.05))
            return False

        _catch(caught)
    _kill_and_restart(worker)


@fault
def kill_in_recovery(fleet):
    worker = fleet.any_worker()
    worker.kill()
    shutil.rmtree(worker.data_dir)
    worker.launch()
    _catch(lambda: any(worker.data_dir.glob("**/tables/*.db")), seconds=90)
    time.sleep(fleet.random.uniform(0, 0.2))
    _kill_and_restart(worker)


@fault
def kill_in_refit(fleet):
    leader = fleet.leader()
    _catch(lambda: _running_refit(leader))
    _kill_and_restart(leader)


@fault
def kill_the_refit(fleet):
    leader = fleet.leader()
    _catch(lambda: _running_refit(leader)).kill()


@fault
def terminate(fleet):
    worker = fleet.any_worker()
    assert worker.stop() == 0, worker.log
    worker.launch()


@fault
def freeze(fleet):
    """For so long that the others take its shards."""
    frozen, witness = fleet.random.sample(fleet.workers, 2)
    frozen.process.send_signal(signal.SIGSTOP)
    eventually(lambda: (witness.get("/api/v1/status") or {}).get("unserved_shards") == [])
    frozen.process.send_signal(signal.SIGCONT)


@fault
def join(fleet):
    fleet.add_worker()
    fleet.settle()
    leaving = fleet.any_worker()
    fleet.workers.remove(leaving)
    assert leaving.stop() == 0, leaving.log


@fault
def delete_data(fleet):
    """From under the running worker, which is killed a little later."""
    worker = fleet.any_worker()
    shutil.rmtree(worker.data_dir, ignore_errors=True)
    time.sleep(fleet.random.uniform(0, 2))
    _kill_and_restart(worker)


@fault
def corrupt_data(fleet):
    worker = fleet.any_worker()
    worker.kill()
    files = sorted(path for path in worker.data_dir.glob("**/tables/*/*") if path.stat().st_size)
    for path in fleet.random.sample(files, len(files) // 3):
        with path.open("r+b") as file:
            file.seek(fleet.random.randrange(path.stat().st_size))
            file.write(fleet.random.randbytes(4096))
    worker.launch()


@fault
def fill_disk(fleet):
    """Its own small file system gives a true ENOSPC. It starts again on what was left there."""
    worker = fleet.any_worker()
    try:
        with disks.full(worker.data_dir.parent):
            _catch(lambda: worker.process.poll() is not None)
        assert "is full" in worker.log.splitlines()[-1], worker.log
    finally:
        _kill_and_restart(worker)


@fault
def restart_broker(fleet):
    fleet.random.choice([fleet.broker.stop, fleet.broker.kill])()
    time.sleep(fleet.random.uniform(0, 8))
    fleet.broker.start()


@fault
def age_the_topics(fleet):
    """Start on empty disks, with the changelog compacted and the other internal topics emptied."""
    fleet.producer.wait()
    fleet.settle(drained=True)
    time.sleep(2)
    for worker in fleet.workers:
        if worker is fleet.workers[-1]:
            eventually(lambda: len(fleet.own_status(worker).get("shards", [])) == 8)  # noqa: B023
        assert worker.stop() == 0, worker.log
        shutil.rmtree(worker.data_dir)
    topics = fleet.topics
    with clients.admin(fleet.cluster) as admin:
        for topic in (topics.shards, topics.item_updates):
            ends = bounds_of(fleet.cluster, topic).items()
            admin.delete_records({TopicPartition(*partition): end for partition, (_, end) in ends})
        compacted = [topics.changelog, topics.snapshots, topics.recommendations]
        _configure(admin, compacted, {"max.compaction.lag.ms": "1", "delete.retention.ms": "1"})
        _roll_segments(fleet, topics.changelog)
        eventually(lambda: _checkpoints_in_changelog(fleet) == 8)
        week = str(7 * 86_400_000)
        _configure(admin, compacted, {"max.compaction.lag.ms": week, "delete.retention.ms": week})
    for worker in fleet.workers:
        worker.launch()


def _kill_and_restart(worker):
    worker.kill()
    worker.launch()


def _catch(moment, seconds=20):
    deadline = time.monotonic() + seconds
    while not (caught := moment()):
        if time.monotonic() > deadline:
            raise MissedError
        time.sleep(0.01)
    return caught


def _running_refit(worker):
    with suppress(psutil.Error):
        for child in psutil.Process(worker.process.pid).children():
            if "spawn_main" in " ".join(child.cmdline()) and child.status() == psutil.STATUS_RUNNING:
                return child
    return None


def _configure(admin, topics, settings):
    admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, settings) for topic in topics])


def _roll_segments(fleet, topic):
    """Compaction leaves the newest segment alone, and only a write starts another."""
    with clients.producer(fleet.cluster) as producer:
        for partition in range(8):
            producer.send(topic, key=b"!roll", value=b"", partition=partition).get()


def _checkpoints_in_changelog(fleet):
    keys = []
    consume(fleet.cluster, fleet.topics.changelog, lambda record: keys.append(record.key))
    return keys.count(b"!checkpoint")
