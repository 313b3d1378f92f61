import json

from streams.cluster import clients
from streams.cluster.describing import describe
from streams.cluster.layout import Topics
from streams.cluster.topics import ensure_topics
from streams.doctor.checks import examine
from tests.running import flags, terec


def test_a_fit_cluster_passes_before_and_after_its_topics_are_made_and_is_not_changed(cluster):
    assert {finding.level for finding in examine(cluster, None, ())} == {"ok"}
    with clients.admin(cluster) as admin:
        assert not describe(admin, Topics(cluster.app_id).owned)
    ensure_topics(cluster, shards=2)
    assert {finding.level for finding in examine(cluster, None, ())} == {"ok"}
    assert "2 partitions and needs 4" in str(list(examine(cluster, 4, ())))


def test_every_fault_is_listed_with_what_to_change(cluster):
    topics = Topics(cluster.app_id)
    settings = {topics.events: {"cleanup.policy": "compact", "retention.ms": "3600000"}, topics.trending: {}}
    with clients.admin(cluster) as admin:
        admin.create_topics(
            {name: {"configs": each} for name, each in settings.items()}, wait_for_metadata=True
        )
    result = terec("doctor", *flags(cluster), "--source", "no-such-topic", "--json", check=False)
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert [
        (each["level"], each["subject"], each["message"]) for each in findings if each["level"] != "ok"
    ] == [
        (
            "warning",
            topics.events,
            "Compaction can drop events before they are read: set cleanup.policy=delete.",
        ),
        ("warning", topics.events, "Events are lost if workers are down for over 1h: raise retention.ms."),
        ("error", topics.trending, "It has cleanup.policy=delete and needs compact."),
        (
            "warning",
            topics.trending,
            "Forgotten users could stay in it for months: set max.compaction.lag.ms=86400000.",
        ),
        ("error", "no-such-topic", "This --source does not exist: check its name, or create it."),
    ]
