"""What `terec evaluate` is asked to measure."""

import re
from dataclasses import asdict, dataclass
from typing import ClassVar, Literal

from models.ranges import check_ranges
from models.settings import EngineSettings, Model


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    protocol: Literal["stream", "holdout"] = "stream"
    """With stream, each post is ranked before it is learned; holdout hides events at random."""
    new: bool = False
    """Offer only items that are new to the user, and score only the events that are."""
    published: bool = False
    """Also score the list last published for each user, which is what a reader of the topic holds."""
    filter: str = ""
    """As 15-10: keep only the users with 15 distinct items and the items with 10 uses."""
    sweep: str = ""
    """As interval=1d,3d,7d: run the models with each value of a setting, and time them."""
    times: bool = False
    """Show the processor time of each run."""
    folds: int = 5
    """Into how many parts the holdout protocol divides the events."""

    def __post_init__(self) -> None:
        check_ranges(self, {"folds": (2, 100)})
        if self.filter and not re.fullmatch(r"\d{1,9}-\d{1,9}", self.filter):
            raise ValueError(f"--filter takes two numbers, as in 15-10, not {self.filter!r}.")
        if self.protocol == "holdout" and (self.new or self.published):
            raise ValueError("--new and --published belong to the stream protocol: leave out --protocol.")
        if self.new and self.published:
            raise ValueError(
                "Published lists are never limited to new items: leave out --new or --published."
            )

    @property
    def timed(self) -> bool:
        """Times are left out unless asked for, so that two runs print the same."""
        return self.times or bool(self.sweep)


@dataclass(frozen=True, kw_only=True)
class EvaluatedSettings(EngineSettings):
    """The engine's settings but `model`, of which an evaluation has several."""

    model: ClassVar[Model] = "blend"  # type: ignore[misc]

    def for_engine(self) -> EngineSettings:
        return EngineSettings(**asdict(self))
