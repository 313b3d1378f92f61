"""What TTCAM makes of the whole file: its themes, and how far each user follows their own interests."""

from typing import NamedTuple

import numpy as np

from models.posts import Posts
from models.settings import EngineSettings
from models.tcam.fitting import fit_posts
from models.tcam.settings import Variant
from models.tcam.summary import summarise

_TOP_ITEMS = 6
_MOST_POINTS = 90
_SETTLED_SHARE = 0.001
_LEAST_SHARE = 1e-4
_MIXING_BINS = 25


class Theme(NamedTuple):
    kind: str
    share: float
    items: list[tuple[str, float]]
    """Labels, with their probability in the theme."""
    curve: list[float]
    """The events that it explains in each step."""


class Portrait(NamedTuple):
    themes: list[Theme]
    """The largest first."""
    times: list[int]
    """The start of each step of the curves."""
    users_by_mixing: list[int]
    median_mixing: float


def portray(posts: Posts, settings: EngineSettings) -> Portrait | None:
    """None if no event has a weight to fit."""
    try:
        fit = fit_posts(posts, settings, Variant.TTCAM, settings.seed)
    except ValueError:
        return None
    summaries = sorted(summarise(fit.themes, _TOP_ITEMS), key=lambda summary: -summary.share)
    intervals = fit.themes.intervals.astype(np.int64)
    # The curves leave out the earliest thousandth, lest one wrong clock squeeze all else into a corner.
    so_far = np.sum([summary.curve for summary in summaries], axis=0).cumsum()
    first = intervals[so_far.searchsorted(_SETTLED_SHARE * so_far[-1])]
    shown, width = intervals >= first, (intervals[-1] - first) // _MOST_POINTS + 1
    steps = (intervals[shown] - first) // width
    themes = [
        Theme(
            summary.kind,
            summary.share,
            list(zip(fit.labels[summary.item_keys], summary.probabilities.tolist(), strict=True)),
            np.bincount(steps, summary.curve[shown]).round(1).tolist(),
        )
        for summary in summaries
        if summary.share >= _LEAST_SHARE
    ]
    times = ((first + np.arange(steps[-1] + 1) * width) * settings.interval).astype(np.int64)
    users = np.histogram(fit.mixing, _MIXING_BINS, (0, 1))[0]
    return Portrait(themes, times.tolist(), users.tolist(), float(np.median(fit.mixing)))
