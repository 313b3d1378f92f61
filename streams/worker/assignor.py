"""Who gets which shards, and who reads the input.

Faust's own assignor would spread the input over all workers, and each would race through its part
of a backlog alone, so shards would get one month after another in any order. Nor does it know what
a restarted worker still has on its disk.
"""

from collections.abc import Iterable, Mapping
from itertools import cycle, takewhile
from typing import Any, NamedTuple

from aiokafka.cluster import ClusterMetadata
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment, ConsumerProtocolMemberMetadata

from models.packing import pack, unpack

_PROTOCOL_VERSION = 0


class Claim(NamedTuple):
    """What a worker says of itself when it joins."""

    url: str
    shards: list[int]
    """Those that it has served until now or, if it has just started, has on disk."""
    reading: bool


class Assignor:
    """Kafka calls `assign` on one member of the group, and then `on_assignment` on each."""

    name = "terec"

    def __init__(self, shards_topic: str, readers: int, on_disk: list[int]) -> None:
        self._topic, self._readers, self._on_disk = shards_topic, readers, on_disk
        self._assigned: dict[str, list[int]] | None = None
        self.url = ""
        self.owners: dict[str, list[int]] = {}
        """Every worker's shards, by its URL. The readers come first."""

    def metadata(self, topics: Iterable[str]) -> ConsumerProtocolMemberMetadata:
        if self._assigned is None:
            claim = Claim(self.url, self._on_disk, reading=False)
        else:
            claim = Claim(
                self.url, self._assigned.get(self._topic, []), bool(self._assigned.keys() - {self._topic})
            )
        return ConsumerProtocolMemberMetadata(_PROTOCOL_VERSION, list(topics), pack(claim))

    def assign(self, cluster: ClusterMetadata, members: Mapping[str, Any]) -> dict[str, Any]:
        claims = {member: unpack(metadata.user_data, Claim) for member, metadata in members.items()}
        readers_first = sorted(claims, key=lambda member: (not claims[member].reading, member))
        shards = share_shards(len(cluster.partitions_for_topic(self._topic) or ()), claims, readers_first[0])
        assigned = {member: {self._topic: numbers} for member, numbers in shards.items()}
        inputs = {topic for metadata in members.values() for topic in metadata.subscription} - {self._topic}
        for topic in sorted(inputs):
            able = [member for member in readers_first if topic in members[member].subscription]
            partitions = sorted(cluster.partitions_for_topic(topic) or ())
            for partition, member in zip(partitions, cycle(able[: self._readers])):
                assigned[member].setdefault(topic, []).append(partition)
        owners = pack({claims[member].url: shards[member] for member in readers_first})
        return {
            member: ConsumerProtocolMemberAssignment(_PROTOCOL_VERSION, list(partitions.items()), owners)
            for member, partitions in assigned.items()
        }

    def on_assignment(self, assignment: ConsumerProtocolMemberAssignment) -> None:
        self._assigned = dict(assignment.assignment)
        self.owners = unpack(assignment.user_data, dict[str, list[int]])

    def shards_ahead(self) -> list[int]:
        return [shard for url in takewhile(self.url.__ne__, self.owners) for shard in self.owners[url]]


def share_shards(count: int, claims: Mapping[str, Claim], reader: str) -> dict[str, list[int]]:
    """Evenly, and as far as possible to those who claim them. The reader, being busy, gets no spare one."""
    least, spare = divmod(count, len(claims))
    takers = sorted(claims, key=lambda member: (member == reader, -len(claims[member].shards)))
    quotas = {member: least + (rank < spare) for rank, member in enumerate(takers)}
    free = set(range(count))
    shares = {}
    # A worker that comes back claims fewer shards than those who stood in for it, so it chooses first.
    for member in sorted(claims, key=lambda member: len(claims[member].shards)):
        shares[member] = [shard for shard in claims[member].shards if shard in free][: quotas[member]]
        free -= set(shares[member])
    unclaimed = iter(sorted(free))
    return {
        member: sorted([*share, *(next(unclaimed) for _ in range(quotas[member] - len(share)))])
        for member, share in shares.items()
    }
