"""What every handler is given."""

from dataclasses import dataclass

from models.engine import Engine
from streams.web.errors import unavailable
from streams.web.guard import Role
from streams.web.peers import Peers
from streams.worker.service import Service


@dataclass(frozen=True, slots=True)
class Call:
    service: Service
    peers: Peers
    role: Role

    @property
    def engine(self) -> Engine:
        if self.service.engine is None:
            raise unavailable("This worker is restoring its state; try again in a moment.")
        return self.service.engine

    def engine_holding(self, user: str) -> Engine:
        if not self.service.owns(self.service.shard_of(user)):
            raise unavailable("This worker does not hold the user's shard; try again in a moment.")
        return self.engine

    def other_owner(self, shard: int) -> str | None:
        """The worker to ask about a shard that this one does not hold, if there is one."""
        url = self.service.owner_url(shard)
        return url if url in self.service.peer_urls() else None
