"""TCAM's settings and its four variants."""

import math
from dataclasses import dataclass
from enum import StrEnum

from models.durations import Seconds
from models.ranges import check_ranges

MOST_THEMES = 1000
MOST_INTERVALS = 10_000


class Variant(StrEnum):
    ITCAM = "itcam"
    TTCAM = "ttcam"
    W_ITCAM = "w-itcam"
    W_TTCAM = "w-ttcam"

    @classmethod
    def behind(cls, model: str) -> "Variant":
        """The variant that is fitted while `model` serves."""
        return cls(model) if model in list(cls) else cls.TTCAM

    @property
    def weighted(self) -> bool:
        return self in (Variant.W_ITCAM, Variant.W_TTCAM)

    @property
    def item_based(self) -> bool:
        return self in (Variant.ITCAM, Variant.W_ITCAM)


@dataclass(frozen=True, kw_only=True)
class TcamSettings:
    interval: Seconds = 86_400
    """The length of the intervals in which bursts are counted and themes rise and fall."""
    window: int = 120
    """How many of the latest intervals with events the themes are fitted to."""
    window_cells: int = 200_000
    """The most (user, interval, item) cells that a refit reads; beyond it, users are sampled."""
    interest_themes: int = 60
    """K1: how many themes describe users' lasting interests."""
    context_themes: int = 40
    """K2: how many themes describe what the public attends to at a time."""
    refit_period: Seconds = 300
    """The least stream time between refits, once the stream is under way."""
    refit_share: float = 0.15
    """A refit also waits for new events that amount to this share of the window."""
    fit_iterations: int = 50
    """EM iterations of a fit that starts from nothing."""
    refit_iterations: int = 4
    """EM iterations of a refit, which starts from the last themes."""
    fit_threads: int = 1
    """Threads that a fit uses."""
    weighting_exponent: float = 0.25
    """The power to which w-itcam and w-ttcam raise their item weights; 1 is the paper's."""
    mixing_prior: float = 10.0
    """How many events it takes for a user's own λ to count as much as the usual one."""
    usual_mixing: float = 0.2
    """The λ of a user of whom nothing is known: how much interests, not the times, choose their items."""
    mixture_prior: float = 10.0
    """Imagined events, spread evenly over the themes, that smooth each user's and interval's mixture."""
    theme_prior: float = 5.0
    """Imagined events, spread over the items by popularity, that smooth each theme."""

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)


_RANGES: dict[str, tuple[float, float]] = {
    "interval": (1, 10**10),
    "window": (1, MOST_INTERVALS),
    "window_cells": (100, 20_000_000),
    "interest_themes": (1, MOST_THEMES),
    "context_themes": (1, MOST_THEMES),
    "refit_period": (0, math.inf),
    "refit_share": (0, math.inf),
    "fit_iterations": (1, 10_000),
    "refit_iterations": (1, 10_000),
    "fit_threads": (1, 64),
    "weighting_exponent": (0, 2),
    "mixing_prior": (0.001, 10**9),
    "usual_mixing": (0.001, 0.999),
    "mixture_prior": (0.001, 10**9),
    "theme_prior": (0.001, 10**9),
}
