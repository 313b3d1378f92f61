"""The engine's settings, and the names of the models that it serves."""

from dataclasses import dataclass
from typing import Literal, get_args

from models.durations import Seconds
from models.ranges import check_ranges
from models.tcam.settings import TcamSettings, Variant
from models.terec.settings import TerecSettings

Model = Literal["blend", "terec", "itcam", "ttcam", "w-itcam", "w-ttcam", "trending"]
MODELS: tuple[Model, ...] = get_args(Model)
LONGEST_LIST = 1000


@dataclass(frozen=True, kw_only=True)
class EngineSettings(TerecSettings, TcamSettings):
    model: Model = "blend"
    """The model that makes the published lists. All of them learn, so it can be changed at any restart."""
    k: int = 10
    """How many items a published list has."""
    shards: int = 8
    """Into how many parts users are divided, and so the most workers that can share them."""
    seed: int = 0
    """Seeds every random choice: the same events and seed give the same lists."""
    max_items: int = 100_000
    """The most items that are remembered; beyond it, the least used lately are dropped."""
    cached_users: int = 8_000
    """The most users held in memory, at about 9 kB each; the others are read from storage on return."""
    min_users: int = 1
    """How many distinct users must have used an item before it is shown to anybody else."""
    user_expiry: Seconds = 0
    """Remove users who have been idle for this long, in the stream's time; 0 keeps them for ever."""
    refresh_budget: int = 64
    """The most lists of recently active users that are made again, per batch, when trends have moved."""

    def __post_init__(self) -> None:
        TerecSettings.__post_init__(self)
        TcamSettings.__post_init__(self)
        check_ranges(self, _RANGES)
        if self.model not in MODELS:
            raise ValueError(f"--model must be one of {', '.join(MODELS)}, not {self.model!r}.")

    def shape(self) -> dict[str, float]:
        """The settings that stored state depends on."""
        return {"shards": self.shards, "interval": self.interval}

    def answering(self, model: str | None) -> str:
        """The model that answers a request for `model`. One variant of TCAM is fitted, and stands for all."""
        if model in list(Variant):
            return Variant.behind(self.model).value
        return model or self.model


_RANGES: dict[str, tuple[float, float]] = {
    "k": (1, LONGEST_LIST),
    "shards": (1, 1024),
    "seed": (0, 2**32 - 1),
    "max_items": (16, 5_000_000),
    "cached_users": (2, 5_000_000),
    "min_users": (1, 10**9),
    "user_expiry": (0, 10**10),
    "refresh_budget": (0, 10_000),
}
