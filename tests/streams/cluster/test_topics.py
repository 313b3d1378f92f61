from dataclasses import replace

import pytest

from streams.cluster import clients
from streams.cluster.connection import UnreachableError
from streams.cluster.describing import describe
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_events_topic, ensure_topics
from streams.errors import UserError
from streams.processes import free_port


@pytest.fixture
def admin(cluster):
    with clients.admin(cluster) as admin:
        yield admin


@pytest.fixture
def names(cluster):
    return Topics(cluster.app_id)


def make(admin, name, partitions, settings=None):
    request = {"num_partitions": partitions, "replication_factor": 1, "configs": settings or {}}
    admin.create_topics({name: request}, wait_for_metadata=True)


def test_topics_are_made_once_with_their_settings(cluster, admin, names):
    ids = ensure_topics(cluster, shards=2)
    topics = describe(admin, ids)
    assert set(ids) == {names.events, *names.owned}
    assert [topics[name].partitions for name in (names.events, names.changelog, names.trending)] == [6, 2, 1]
    assert topics[names.recommendations].settings["cleanup.policy"] == "compact"
    assert topics[names.shards].settings["retention.ms"] == "-1"
    assert len(set(ids.values())) == len(ids)
    assert ensure_topics(cluster, shards=2) == ids
    with pytest.raises(UserError, match="use --shards 2"):
        ensure_topics(cluster, shards=3)


def test_an_existing_input_is_taken_as_it_is(cluster, admin, names):
    make(admin, names.events, 1)
    assert ensure_events_topic(cluster) == 1
    ensure_topics(cluster, shards=1)
    assert describe(admin, [names.events])[names.events].partitions == 1


@pytest.mark.parametrize(
    ("topic", "partitions", "settings", "fault"),
    [
        (
            "changelog",
            1,
            {"cleanup.policy": "compact,delete"},
            "cleanup.policy=compact,delete and needs compact",
        ),
        ("rejected", 2, {}, "max.message.bytes=1048588 and needs at least 8388608"),
        ("shards", 1, {}, "retention.ms=604800000 and needs -1"),
        ("recommendations", 3, {"cleanup.policy": "compact"}, "3 partitions and needs 1"),
    ],
)
def test_a_topic_that_does_not_fit_is_named_and_nothing_is_made(
    cluster, admin, names, topic, partitions, settings, fault
):
    name = getattr(names, topic)
    make(admin, name, partitions, settings)
    with pytest.raises(UserError, match=f"{name} does not fit.*{fault}"):
        ensure_topics(cluster, shards=1)
    assert list(describe(admin, names.owned)) == [name]


def test_an_output_made_by_an_early_consumer_is_fitted_out_unless_it_holds_records(cluster, admin, names):
    make(admin, names.recommendations, 1)
    ensure_topics(cluster, shards=2)
    adopted = describe(admin, [names.recommendations])[names.recommendations]
    assert (adopted.partitions, adopted.settings["cleanup.policy"]) == (2, "compact")

    other = replace(cluster, app_id=cluster.app_id + "b")
    make(admin, Topics(other.app_id).recommendations, 1)
    with clients.producer(other) as producer:
        producer.send(Topics(other.app_id).recommendations, b"someone else's").get()
    with pytest.raises(UserError, match="does not fit"):
        ensure_topics(other, shards=2)


def test_sources_must_exist_and_not_be_our_output(cluster, names):
    with pytest.raises(UserError, match="no-such-topic does not exist"):
        ensure_topics(cluster, 1, ["no-such-topic"])
    with pytest.raises(UserError, match="cannot be its --source"):
        ensure_topics(cluster, 1, [names.rejected])


def test_more_copies_than_brokers_is_explained(cluster):
    with pytest.raises(UserError, match="replication factor"):
        ensure_topics(replace(cluster, replication_factor=3), shards=1)


def test_one_live_server_among_several_is_enough(cluster):
    dead = f"127.0.0.1:{free_port()}"
    assert ensure_events_topic(replace(cluster, broker=f"{dead},{cluster.broker}")) == 6
    with pytest.raises(UnreachableError, match=f"No Kafka broker answers at {dead}"):
        clients.admin(replace(cluster, broker=dead))
