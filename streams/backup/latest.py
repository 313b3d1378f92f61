"""The last value of each key of a compacted topic. Earlier ones may be of users forgotten since."""

from collections.abc import Iterator
from pathlib import Path

from aiokafka import TopicPartition
from rocksdict import Options, Rdict

from streams.backup.reading import read_on, version_of
from streams.state.log import Log


class Latest:
    """Kept on disk, so that a backup needs no more memory for more users."""

    def __init__(self, folder: Path, topic: str, shards: int) -> None:
        self._values = Rdict(str(folder / topic), Options(raw_mode=True))
        self._positions = {TopicPartition(topic, shard): 0 for shard in range(shards)}

    async def catch_up(self, log: Log, up_to_versions: list[int] | None = None) -> None:
        async for shard, records in read_on(log, self._positions):
            for record in records:
                key = shard.to_bytes(2) + (record.key or b"")
                if record.value is None:
                    self._values.delete(key)
                elif up_to_versions is None or version_of(record.value) <= up_to_versions[shard]:
                    self._values.put(key, record.value)

    def get(self, shard: int, key: bytes) -> bytes | None:
        value: bytes | None = self._values.get(shard.to_bytes(2) + key)
        return value

    def of(self, shard: int) -> Iterator[tuple[bytes, bytes]]:
        prefix = shard.to_bytes(2)
        for key, value in self._values.items(from_key=prefix):
            assert isinstance(key, bytes)
            if not key.startswith(prefix):
                return
            yield key[2:], value

    def close(self) -> None:
        self._values.close()
