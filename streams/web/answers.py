"""What the API answers, besides the engine's views. The commands that call a worker read these too."""

from msgspec import Struct

from streams.worker.lists import UserList
from streams.worker.status import Totals, WorkerStatus


class Problem(Struct):
    """Why a request failed. `field` is the parameter, header or place in the body that is at fault."""

    error: str
    field: str | None = None


class FreshList(UserList):
    """A list made just now, best first. `time` is the stream's; `events` counts those learned from the user.

    It is `degraded` while no worker holds the user's shard: the items are then what is trending, less
    what the user had hidden when the answering worker last held that shard, if it has.
    """

    degraded: bool


class Receipt(Struct):
    """Kafka has the events. `skipped` of them hold nothing to learn, such as a post without hashtags.

    If they are `learned`, every later request reflects them. If not, they will be: do not send them again.
    """

    accepted: int
    skipped: int
    learned: bool

    @property
    def http_status(self) -> int:
        return 200 if self.learned else 202


class ActiveUsers(Struct):
    """Some of the users who have posted lately, the latest first."""

    users: list[str]


class Blocked(Struct):
    """Items that no list holds, in matching form."""

    items: list[str]


class LiveRecall(Struct):
    """How often an item was in the list made just before it was used. `recall` is null until there is one."""

    predictions: int
    hits: int
    recall: float | None


class ClusterStatus(Totals, frozen=True, kw_only=True):
    """All workers together. Totals are since each of them started; times are Unix seconds."""

    app_id: str
    unserved_shards: list[int]
    recall: dict[str, LiveRecall]
    workers: list[WorkerStatus]
