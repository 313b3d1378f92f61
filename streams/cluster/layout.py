"""The topics of an app id: their names, their settings, and why each setting matters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from models.durations import DAY, HOUR

EVENTS_PARTITIONS = 6
TOMBSTONE_SECONDS = 7 * DAY
"""How long the changelog remembers a deletion. A local copy that has missed one is read again whole."""
MESSAGE_BYTES = 2**20 + 12
"""Kafka's default limit on a batch, which all that we write, but for rejected records, stays under."""
REJECTED_BYTES = 8 * 2**20
"""Of a larger record, only the place is copied to the rejected topic."""

_SIZES = {"max.message.bytes": MESSAGE_BYTES, "segment.bytes": 64 * 2**20, "segment.ms": HOUR * 1000}
# Compaction is what erases a forgotten user, and it only reaches segments that have been closed.
_COMPACTED = {"cleanup.policy": "compact", "max.compaction.lag.ms": DAY * 1000, **_SIZES}
# Workers delete these records once they are in the state. Retention could delete them sooner.
_TRIMMED = {"cleanup.policy": "delete", "retention.ms": -1, "retention.bytes": -1, **_SIZES}


class TopicPlan(NamedTuple):
    partitions: int
    settings: Mapping[str, object]
    any_partitions: bool = False
    """Whether an existing topic may have another number."""

    def settings_for(self, copies: int) -> dict[str, str]:
        """With three copies, a write is on two brokers before it counts, and any one of them may be down."""
        settings = {**self.settings, "min.insync.replicas": 2 if copies >= 3 else 1}
        return {name: str(value) for name, value in settings.items()}


EVENTS_PLAN = TopicPlan(EVENTS_PARTITIONS, {})


@dataclass(frozen=True)
class Topics:
    app_id: str

    @property
    def events(self) -> str:
        return f"{self.app_id}.events"

    @property
    def recommendations(self) -> str:
        return f"{self.app_id}.recommendations"

    @property
    def trending(self) -> str:
        return f"{self.app_id}.trending"

    @property
    def rejected(self) -> str:
        return f"{self.app_id}.rejected"

    @property
    def shards(self) -> str:
        return f"{self.app_id}.shards"

    @property
    def item_updates(self) -> str:
        return f"{self.app_id}.item-updates"

    @property
    def changelog(self) -> str:
        return f"{self.app_id}.changelog"

    @property
    def snapshots(self) -> str:
        return f"{self.app_id}.snapshots"

    @property
    def owned(self) -> list[str]:
        """Every topic that workers alone write: all but the input."""
        return list(self.plans(shards=1))

    def plans(self, shards: int) -> dict[str, TopicPlan]:
        rejected = {
            "cleanup.policy": "delete",
            "retention.ms": 7 * DAY * 1000,
            "max.message.bytes": REJECTED_BYTES,
        }
        return {
            self.recommendations: TopicPlan(shards, _COMPACTED),
            self.trending: TopicPlan(1, _COMPACTED),
            self.rejected: TopicPlan(1, rejected, any_partitions=True),
            self.shards: TopicPlan(shards, _TRIMMED),
            self.item_updates: TopicPlan(shards, _TRIMMED),
            self.changelog: TopicPlan(
                shards, {**_COMPACTED, "delete.retention.ms": TOMBSTONE_SECONDS * 1000}
            ),
            self.snapshots: TopicPlan(2, _COMPACTED),
        }


def misfits(plan: TopicPlan, partitions: int, settings: Mapping[str, str]) -> list[str]:
    """How an existing topic differs from its plan in ways that would lose data or stop a worker."""
    needed = {name: value for name, value in plan.settings.items() if name == "cleanup.policy" or value == -1}
    least = {name: value for name, value in plan.settings.items() if name == "max.message.bytes"}
    found = [
        f"{name}={settings[name]} and needs {value}"
        for name, value in needed.items()
        if settings.get(name, str(value)) != str(value)
    ] + [
        f"{name}={settings[name]} and needs at least {value}"
        for name, value in least.items()
        if name in settings and int(settings[name]) < int(str(value))
    ]
    if partitions != plan.partitions and not plan.any_partitions:
        found.insert(0, f"{partitions} partitions and needs {plan.partitions}")
    return found
