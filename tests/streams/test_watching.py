import json

from kafka.partitioner import murmur2

from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from tests.running import Running, flags, terec
from tests.traffic import produce


def publish(cluster, *lists):
    def record(user, version, label):
        made = {"user": user, "version": version, "time": 1700000000, "items": [{"label": label}]}
        return user.encode(), version and json.dumps(made).encode()

    def by_shard(key, shards):
        return (murmur2(key) & 0x7FFFFFFF) % shards

    records = [record(*each) for each in lists]
    produce(cluster, records, Topics(cluster.app_id).recommendations, by_shard, transactional=True)


def test_a_users_current_list_comes_first_and_then_each_change(cluster, tmp_path):
    ensure_topics(cluster, shards=2)
    publish(cluster, ("ann", 1, "Old"), ("ann", 2, "[red]Py\x1b[2J"), ("bob", 3, "Rust"))
    watch = Running(tmp_path / "log", "watch", *flags(cluster), "--user", "ann", "--count", 2)
    watch.wait_until(lambda: "Py" in watch.log)
    publish(cluster, ("bob", 4, "Go"), ("ann", None, ""))
    assert watch.process.wait(60) == 0
    lines = [line.split() for line in watch.log.splitlines()[1:]]
    assert lines == [["2023-11-14", "22:13:20", "ann", r"[red]Py\x1b[2J"], ["ann", "(removed)"]]
    watch.kill()

    everything = terec("watch", *flags(cluster), "--from-start", "--count", 5, "--json").stdout.splitlines()
    assert {json.loads(line).get("version") for line in everything} == {1, 2, 3, 4, None}
