"""Why a record cannot be used."""

import reprlib
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    NOT_JSON = "not-json"
    UNKNOWN_SHAPE = "unknown-shape"
    MISSING_FIELD = "missing-field"
    BAD_VALUE = "bad-value"
    BAD_TIME = "bad-time"
    FUTURE_TIME = "future-time"
    OVER_LIMIT = "over-limit"
    ACTION_NOT_ALLOWED = "action-not-allowed"
    TOO_MANY_HIDDEN = "too-many-hidden"
    INTERNAL_ERROR = "internal-error"


class Rejection(NamedTuple):
    index: int  # type: ignore[assignment]  # hides tuple.index, which nobody needs here
    reason: str
    detail: str
    """One short sentence, free of control characters."""
    field: str = ""


class UnusableError(Exception):
    """Raised anywhere in the reading of one record, to reject it."""

    def __init__(self, reason: Reason, detail: str, field: str = "") -> None:
        self.reason, self.detail, self.field = reason, detail, field

    def __str__(self) -> str:
        return self.detail


def rejection_of(error: Exception, index: int) -> Rejection:
    if isinstance(error, UnusableError):
        return Rejection(index, str(error.reason), error.detail, error.field)
    # A fault of ours must not stop the stream, now and again at every restart.
    detail = f"terec failed on this record ({type(error).__name__}); please report it as a bug."
    return Rejection(index, Reason.INTERNAL_ERROR.value, detail)


def diagnosis(rejections: Sequence[Rejection]) -> str:
    """What to change when all of a source's records are unusable: the cure for their commonest fault."""
    faults = [(rejection.reason, rejection.field) for rejection in rejections]
    if not faults:
        return ""
    return rejections[faults.index(Counter(faults).most_common(1)[0][0])].detail


def quoted(value: object) -> str:
    """A user's value, shortened and escaped to go in a sentence."""
    return _SHORT.repr(value)


_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxother, _SHORT.maxlist, _SHORT.maxlevel = 60, 60, 12, 1
