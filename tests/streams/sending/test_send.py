import json
import re
import signal
import subprocess
import time
from collections import Counter

import pytest
from kafka.partitioner import murmur2

from models.posts import Post, Posts
from streams.cluster import clients
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_events_topic
from streams.errors import UserError
from streams.local_kafka.broker import Broker
from streams.processes import TEREC
from streams.reading.settings import FileSettings
from streams.sending.send import send_files, send_posts
from tests.running import environment, eventually, flags, terec
from tests.traffic import bounds_of, records_of


def on_topic(cluster):
    return records_of(cluster, Topics(cluster.app_id).events)


def start_send(cluster, *arguments):
    ensure_events_topic(cluster)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [*TEREC, "send", *map(str, arguments), *flags(cluster)], env=environment(), text=True, **pipes
    )


def write_table(path, rows):
    path.write_text("user,item,time\n" + "".join(f"{user},{item},{at}\n" for user, item, at in rows))
    return path


def test_every_row_is_a_record_keyed_by_user_in_the_order_of_time(cluster, tmp_path):
    rows = [(f"u{number % 50}", f"Tag{number % 7}", 1 + number * 7919 % 1000) for number in range(30_000)]
    before = time.time()
    sent = send_files(
        [write_table(tmp_path / "a", rows[:100]), write_table(tmp_path / "b", rows[100:])],
        FileSettings(),
        cluster,
    )
    records = on_topic(cluster)
    events = [tuple(json.loads(record.value).values()) for record in records]
    assert (sent.records, Counter(events)) == (len(rows), Counter(rows))
    latest, sizes = {}, Counter()
    for record, (user, _, at) in zip(records, events, strict=True):
        partition = (murmur2(record.key) & 0x7FFFFFFF) % 6
        assert record.key == user.encode() and record.timestamp >= int(before * 1000)
        assert at >= latest.get(partition, 0)
        latest[partition] = at
        sizes[partition] += 1
    assert sizes == {
        at.partition: end for at, (_, end) in bounds_of(cluster, Topics(cluster.app_id).events).items()
    }


def test_a_bad_row_at_the_end_means_that_nothing_is_sent(cluster, tmp_path):
    path = write_table(tmp_path / "a", [("ann", "a", 5)] * 50_000 + [("bob", "b", "soon")])
    with pytest.raises(UserError, match=r"line 50002: .*--skip-bad-rows"):
        send_files([path], FileSettings(), cluster)
    assert on_topic(cluster) == []


def test_a_pipe_is_sent_as_it_comes_and_outlives_a_bad_row(cluster):
    with start_send(cluster, "-") as process:
        for count, text in enumerate(["user,item,time\nann,a,5\n", "bob,b,soon\nbob,c,6\n"], 1):
            process.stdin.write(text)
            process.stdin.flush()
            eventually(lambda count=count: len(on_topic(cluster)) == count)
        _, errors = process.communicate()
    assert process.returncode == 1 and "stdin, line 3" in errors


def test_an_interrupted_send_says_how_to_finish_and_nothing_counts_twice(cluster, tmp_path):
    path = write_table(tmp_path / "a", [(f"u{number}", "a", 9000 - number) for number in range(5000)])
    with start_send(cluster, path, "--rate", 20) as process:
        eventually(lambda: on_topic(cluster))
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode != 0
    terec("send", path, *re.search(r"--resume \d+", errors)[0].split(), *flags(cluster))
    assert sorted(record.key for record in on_topic(cluster)) == sorted(
        b"u%d" % number for number in range(5000)
    )


@pytest.mark.long
def test_a_broker_that_dies_in_the_middle_loses_and_doubles_nothing(tmp_path):
    path = write_table(tmp_path / "a", [(f"u{number}", "a", 5) for number in range(200_000)])
    with Broker(tmp_path / "kafka") as broker:
        cluster = ClusterSettings(broker=broker.address)
        with start_send(cluster, path, "--rate", 10_000) as process:
            eventually(lambda: on_topic(cluster))
            broker.kill()
            assert process.poll() is None
            broker.start()
            _, errors = process.communicate()
        assert process.returncode == 0, errors
        keys = [record.key for record in on_topic(cluster)]
    assert len(keys) == len(set(keys)) == 200_000


def test_batches_fit_the_topic_and_a_refusal_is_reported(cluster):
    with clients.admin(cluster) as admin:
        plan = {"num_partitions": 1, "replication_factor": 1, "configs": {"max.message.bytes": "2000"}}
        admin.create_topics({(topic := Topics(cluster.app_id).events): plan})
        admin.wait_for_topics([topic])
    assert (
        send_posts(Posts.of([Post(f"u{number}", 5, ["a"]) for number in range(500)]), cluster).records == 500
    )
    with pytest.raises(UserError, match="MessageSizeTooLarge"):
        send_posts(Posts.of([Post("ann", 5, [str(7**number) for number in range(200)])]), cluster)
    assert len(on_topic(cluster)) == 500
