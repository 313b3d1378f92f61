"""TeRec's settings."""

from dataclasses import dataclass

from models.ranges import check_ranges


@dataclass(frozen=True, kw_only=True)
class TerecSettings:
    reservoir_size: int = 50
    """c: how many events each shard's temporal reservoir holds."""
    terec_rounds: int = 1
    """T: how many times each event's positive items take a step."""
    terec_positives: int = 1
    """How many of the user's events in the reservoir are learned again with each new one."""
    terec_step: float = 0.15
    """α: the size of a hinge step."""
    terec_shrinkage: float = 0.04
    """β: how strongly each step pulls factors towards zero."""

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)


_RANGES: dict[str, tuple[float, float]] = {
    "reservoir_size": (16, 200_000),
    "terec_rounds": (1, 100),
    "terec_positives": (0, 32),
    "terec_step": (0, 0.5),
    "terec_shrinkage": (0, 1),
}
