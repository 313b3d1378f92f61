"""Themes as people look at them: their top items, and their curve over time."""

from typing import Literal, NamedTuple

import numpy as np

from models.tcam.themes import Themes


class ThemeSummary(NamedTuple):
    number: int
    """Interest themes come first, so theirs is also the place in a user's θ."""
    kind: Literal["interest", "context"]
    share: float
    """Of all the score in the window."""
    item_keys: np.ndarray
    probabilities: np.ndarray
    curve: np.ndarray
    """The score that it explains in each of `themes.intervals`."""


def summarise(themes: Themes, top: int) -> list[ThemeSummary]:
    """The themes that have items, in order of number."""
    items, theme_of_entry, probabilities = themes.ranked_entries()
    total = themes.interest_curves.sum() + themes.context_mass.sum()
    numbers, firsts = np.unique(theme_of_entry, return_index=True)
    return [
        ThemeSummary(
            number=number,
            kind="interest" if number < themes.interest_count else "context",
            share=float((curve := _curve(themes, number)).sum() / total),
            item_keys=themes.item_keys[items[entries[:top]]],
            probabilities=probabilities[entries[:top]],
            curve=curve,
        )
        for number, entries in zip(numbers.tolist(), np.split(np.arange(len(items)), firsts)[1:], strict=True)
    ]


def _curve(themes: Themes, number: int) -> np.ndarray:
    if number < themes.interest_count:
        return themes.interest_curves[:, number]
    number -= themes.interest_count
    shares = (
        np.arange(len(themes.intervals)) == number
        if themes.variant.item_based
        else themes.context_mixtures[:, number]
    )
    curve: np.ndarray = themes.context_mass * shares
    return curve
