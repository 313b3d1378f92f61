"""A fit as a parcel of work, which may be sent to another process."""

from dataclasses import dataclass

import numpy as np

from models.tcam.cuboid import Cells, Cuboid
from models.tcam.em import Fit
from models.tcam.settings import TcamSettings, Variant
from models.tcam.starts import start_cold, start_warm
from models.tcam.themes import NO_THEMES, Themes
from models.tcam.weighting import Audience, audience_within, item_weights, larger_audience

# Warm starts keep the themes that suited earlier users, and so fall slowly behind a fresh fit.
_MOST_WARM_STARTS = 7
_MOST_THEMES = 2**16
_MOST_GROWTH = 1.6
_FOLD_IN_ITERATIONS = 1


class TooManyIntervalsError(ValueError):
    """ITCAM has a theme for each interval, and themes are numbered in 16 bits."""


@dataclass(frozen=True)
class RefitJob:
    cells: Cells
    """Merged."""
    settings: TcamSettings
    variant: Variant
    seed: int
    previous: Themes = NO_THEMES
    audience: Audience | None = None
    """The worker's own counts for these cells."""
    fixed_context: bool = False
    """Keeps ITCAM's context at the items' plain shares of each interval, as the baselines UT and TT do."""

    def run(self) -> Themes:
        if not self.cells.size:
            return NO_THEMES
        return Themes.of(self.fit(), self.variant, self.previous if self.warm else None)

    def fit(self) -> Fit:
        """All the parameters, including each user's."""
        cuboid = self._cuboid()
        if self.variant.item_based and self.settings.interest_themes + len(cuboid.intervals) > _MOST_THEMES:
            raise TooManyIntervalsError(
                f"{self.variant} cannot fit {len(cuboid.intervals):,} intervals: choose a longer --interval."
            )
        fit = Fit(cuboid, self.variant.item_based, self.settings)
        fit.learns_context = not self.fixed_context
        random = np.random.default_rng([self.seed, self.cells.size])
        if self.warm:
            start_warm(fit, self.previous, random)
            fit.iterate(_FOLD_IN_ITERATIONS, learn_topics=False)
            fit.iterate(self.settings.refit_iterations)
        else:
            start_cold(fit, random)
            fit.iterate(self.settings.fit_iterations)
        return fit

    @property
    def warm(self) -> bool:
        previous, settings = self.previous, self.settings
        return (
            previous.warm_starts < _MOST_WARM_STARTS
            and self.cells.size < _MOST_GROWTH * previous.cold_cells
            and previous.variant == self.variant
            and previous.interest_count == settings.interest_themes
            and (self.variant.item_based or previous.context_mixtures.shape[1] == settings.context_themes)
        )

    def _cuboid(self) -> Cuboid:
        scores = self.cells.scores()
        if self.variant.weighted:
            audience = audience_within(self.cells)
            if self.audience:
                audience = larger_audience(audience, self.audience)
            # Eq. 20, scaled to the same total so that the priors keep their strength.
            weighted = scores * item_weights(audience) ** self.settings.weighting_exponent
            scores = weighted * (scores.sum() / weighted.sum())
        return Cuboid.of(self.cells, scores)
