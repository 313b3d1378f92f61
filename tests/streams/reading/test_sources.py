"""Other people's topics, through a real worker."""

import json

import pytest

from streams.cluster import clients
from streams.cluster.layout import Topics
from tests.running import flags, terec
from tests.streams.reading.samples import change, enveloped, status, tweet
from tests.streams.reading.verdicts import TIME
from tests.traffic import published_events, records_of

CODECS = [None, "gzip", "snappy", "lz4", "zstd"]
AVRO = b"\0\0\0\0\x01\x06ann\x0cpython"


def event(user, **fields):
    return {"user": user, "item": "python" * 50, "time": TIME} | fields


def produce(producer, topic, *records, **options):
    values = [json.dumps(record).encode() if type(record) is dict else record for record in records]
    for sent in [producer.send(topic, value, key=b"key", **options) for value in values]:
        sent.get(timeout=60)


@pytest.fixture
def sources(cluster):
    names = [f"{cluster.app_id}-posts", f"{cluster.app_id}-avro"]
    with clients.admin(cluster) as admin:
        admin.create_topics({name: {"num_partitions": 1, "replication_factor": 1} for name in names})
        admin.wait_for_topics(names)
    return names


def test_a_worker_learns_what_it_can_of_any_topic_and_accounts_for_the_rest(cluster, sources, start_worker):
    posts, avro = sources
    for codec in CODECS:
        with clients.producer(cluster, compression_type=codec) as producer:
            produce(producer, posts, event(str(codec)))
    with clients.producer(cluster, transactional_id=f"{cluster.app_id}-theirs") as producer:
        producer.init_transactions()
        for user, end in (
            ("aborted", producer.abort_transaction),
            ("committed", producer.commit_transaction),
        ):
            producer.begin_transaction()
            produce(producer, posts, event(user))
            end()
    with clients.producer(cluster) as producer:
        produce(producer, avro, *[AVRO] * 5)
        produce(producer, posts, None, enveloped(change("c", {"user_id": "row", "hashtag": "tea"})))
        produce(producer, posts, *[tweet("Tea", "Cake", user="7")] * 2, status("Secret", visibility="direct"))
        produce(producer, posts, late := event("late", time="soon"), headers=[("trace", b"t1")])
        produce(producer, posts, event("last"))

    worker = start_worker(cluster, "--source", posts, "--source", avro)
    expected = dict.fromkeys([*map(str, CODECS), "committed", "row", "last"], 1) | {"7": 2}
    worker.wait_until(lambda: published_events(cluster) == expected)

    worker.wait_until(lambda: "Avro" in worker.log)
    assert "Avro" in terec("status", "--url", worker.url, check=False).stdout

    worker.wait_until(lambda: len(records_of(cluster, Topics(cluster.app_id).rejected)) == 6)
    (rejected,) = [
        record for record in records_of(cluster, Topics(cluster.app_id).rejected) if record.value != AVRO
    ]
    assert (rejected.key, rejected.value) == (b"key", json.dumps(late).encode())
    assert dict(rejected.headers).items() >= {("trace", b"t1"), ("terec-reason", b"bad-time")}

    terec("send", "-", *flags(cluster), input=rejected.value.decode().replace('"soon"', str(TIME)))
    worker.wait_until(lambda: published_events(cluster) == expected | {"late": 1})


def test_a_worker_names_a_where_field_until_a_record_has_it(cluster, sources, start_worker):
    worker = start_worker(cluster, "--source", sources[0], "--where", "knd=buy")
    with clients.producer(cluster) as producer:
        produce(producer, sources[0], event("ann", kind="buy"))
        worker.wait_until(lambda: "no 'knd'" in worker.log)
        assert "no 'knd'" in terec("status", "--url", worker.url, check=False).stdout
        produce(producer, sources[0], event("bob", knd="buy"))
    worker.wait_until(lambda: published_events(cluster) == {"bob": 1})
    assert "knd" not in terec("status", "--url", worker.url, check=False).stdout
