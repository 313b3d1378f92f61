"""The engine's lists as the public sees them."""

import msgspec


class Recommendation(msgspec.Struct, gc=False):
    item: str
    """The matching form."""
    label: str
    """How users spell it."""
    score: float
    """Comparable within one list only."""
    reason: str


class UserList(msgspec.Struct, gc=False):
    user: str | None
    """Null in the trending list."""
    version: int
    """Rises with every list published for the user."""
    time: int
    """The stream's time when the list was made, in Unix seconds."""
    events: int
    """How many events have been learned from the user."""
    model: str
    items: list[Recommendation]
    """Best first."""
