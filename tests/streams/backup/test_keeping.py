import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from kafka import TopicPartition

from models.planted import plant
from streams.backup import archive
from streams.cluster import clients
from streams.cluster.describing import topic_ids
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_events_topic
from streams.local_kafka.broker import Broker
from tests.load import assert_exact, under_load, wait_for_progress
from tests.running import eventually, flags, terec
from tests.traffic import bounds_of, events_of, last_lists, produce, published_events, record_of, records_of

EVENTS = events_of(plant(posts=4000, users=60).posts)
EARLY, LATE = EVENTS[:3000], EVENTS[3000:]
SHARDS = "--shards", 2


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def send(cluster, events, topic=None):
    produce(cluster, map(record_of, events), topic)


def wait_for(cluster, events, without=None):
    wanted = Counter(user for user, _, _ in events if user != without)
    eventually(lambda: published_events(cluster) == wanted)


def forget(cluster, user):
    produce(cluster, [(user.encode(), json.dumps({"user": user, "action": "forget"}).encode())])
    eventually(lambda: last_lists(cluster)[user] is None)


def expire(cluster, topic):
    """As retention would."""
    with clients.admin(cluster) as admin:
        admin.delete_records({TopicPartition(*at): end for at, (_, end) in bounds_of(cluster, topic).items()})


def test_an_older_backup_replaces_the_state_and_brings_back_nobody_forgotten_since(cluster, start_worker):
    topics, gone = Topics(cluster.app_id), EARLY[0][0]
    worker = start_worker(cluster, *SHARDS)
    send(cluster, EARLY)
    wait_for(cluster, EARLY)
    assert json.loads(terec("backup", "state", "--json", *flags(cluster)).stdout)["lists"] == len(
        last_lists(cluster)
    )
    send(cluster, [("newcomer", "python", EVENTS[-1][2])])
    eventually(lambda: "newcomer" in last_lists(cluster))
    forget(cluster, gone)
    worker.stop()
    before = last_lists(cluster)
    # So that nothing but the restore itself can keep the user forgotten.
    expire(cluster, topics.events)

    assert "--yes" in terec("restore", "state", *flags(cluster), check=False, input="").stderr
    assert last_lists(cluster) == before
    terec("restore", "state", "--yes", *flags(cluster))
    restored = last_lists(cluster)
    assert restored[gone] is restored["newcomer"] is None
    assert all(made["version"] > before[user]["version"] for user, made in restored.items() if made)

    worker.start()
    send(cluster, LATE)
    wait_for(cluster, EVENTS, without=gone)
    assert worker.get(f"/api/v1/users/{gone}") is None
    assert not any(
        gone.encode() in record.value for record in records_of(cluster, topics.changelog) if record.value
    )
    assert not list(Path().glob("terec-data/**/*.backup"))


@pytest.mark.long
def test_a_backup_moves_the_state_to_another_cluster_exactly(cluster, start_worker, tmp_path):
    worker = start_worker(cluster, *SHARDS)
    send(cluster, EARLY)
    wait_for(cluster, EARLY)
    eventually(lambda: worker.get("/api/v1/themes")["interests"])
    worker.stop()
    terec("backup", "state", *flags(cluster))
    with Broker(tmp_path / "elsewhere") as broker:
        elsewhere = ClusterSettings(broker=broker.address)
        assert "--shards 2" in terec("restore", "state", *flags(elsewhere)).stdout
        assert last_lists(elsewhere) == last_lists(cluster)
        terec("backup", "again", *flags(elsewhere))
        for kind in (archive.Records, archive.Themes):
            first, second = (
                [each for each in archive.frames(Path(name)) if type(each) is kind]
                for name in ("state", "again")
            )
            assert first == second != []

        worker.start()
        moved = start_worker(elsewhere, *SHARDS)
        for user in {user for user, _, _ in EARLY}:
            for path in (f"/api/v1/users/{user}", f"/api/v1/recommendations?user={user}"):
                here, there = (each.get(path) | {"version": 0} for each in (worker, moved))
                assert here == there
        send(elsewhere, LATE)
        assert_exact(elsewhere, [moved], EVENTS)
        moved.stop()


@pytest.mark.long
def test_a_backup_taken_under_load_goes_on_exactly_under_another_app_id(cluster, start_worker):
    workers = [start_worker(cluster, *SHARDS) for _ in range(2)]
    with under_load(cluster) as events:
        wait_for_progress(workers[0])
        terec("backup", "state", *flags(cluster))
        wait_for_progress(workers[0])
    assert "2 workers running" in terec("restore", "state", "--yes", *flags(cluster), check=False).stderr
    for worker in workers:
        worker.stop()

    trial = replace(cluster, app_id=cluster.app_id + "-trial")
    terec("restore", "state", *flags(trial))
    assert 500 < sum(published_events(trial).values()) < len(events)
    worker = start_worker(trial, *SHARDS, "--source", Topics(cluster.app_id).events)
    assert_exact(trial, [worker], events)


@pytest.mark.long
def test_reset_leaves_the_input_and_the_forgotten_even_with_other_shards(cluster, start_worker):
    topics, gone = Topics(cluster.app_id), EARLY[0][0]
    source = Topics(cluster.app_id + "-theirs").events
    ensure_events_topic(replace(cluster, app_id=cluster.app_id + "-theirs"))
    send(cluster, EARLY, source)
    worker = start_worker(cluster, *SHARDS, "--source", source)
    wait_for(cluster, EARLY)
    forget(cluster, gone)
    assert "a worker running" in terec("reset", "--yes", *flags(cluster), check=False).stderr
    worker.stop()
    expire(cluster, topics.events)

    def inputs():
        with clients.admin(cluster) as admin:
            return (
                topic_ids(admin, [topics.events, source]),
                bounds_of(cluster, topics.events),
                bounds_of(cluster, source),
            )

    before = inputs()
    assert terec("reset", *flags(cluster), check=False, input="").returncode == 1
    assert published_events(cluster)
    terec("reset", "--yes", "--shards", 3, "--data-dir", worker.data_dir, *flags(cluster))
    assert inputs() == before
    assert not last_lists(cluster)
    assert not [path for path in worker.data_dir.rglob("*") if path.is_file()]

    start_worker(cluster, "--shards", 3, "--interval", "1h", "--source", source)
    wait_for(cluster, EARLY, without=gone)


def test_there_is_nothing_to_save_without_state_and_no_other_file_is_replaced(cluster):
    assert "no state to save" in terec("backup", "state", *flags(cluster), check=False).stderr
    Path("events.csv").write_text("user,item")
    assert "is not a backup" in terec("backup", "events.csv", *flags(cluster), check=False).stderr
    assert "not a whole backup" in terec("restore", "events.csv", *flags(cluster), check=False).stderr
    assert [path.read_text() for path in Path().iterdir()] == ["user,item"]
