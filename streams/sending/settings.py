"""How fast a file is sent."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PaceSettings:
    rate: float | None = None
    """Send at most this many records a second."""
    speed: float | None = None
    """Keep the gaps between the events' times, shortened this many times: 3600 plays an hour each second."""

    def __post_init__(self) -> None:
        for name in ("rate", "speed"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise ValueError(f"--{name} must be above 0; leave it out to send as fast as Kafka allows.")
