"""The marks by which any record can say that it is not public."""

from typing import Any

from streams.reading.fields import as_written, bare, usual_fields_of

_YES = frozenset({"true", "1", "t", "yes", "y"})
_NOT_PUBLIC = frozenset(
    {"direct", "private", "protected", "followers", "followersonly", "friends", "friendsonly", "onlyme",
     "limited", "specified"}
)  # fmt: skip
MARKS = {"visibility": _NOT_PUBLIC, "protected": _YES, "private": _YES}
"""For each role of a field, the values that keep its record out, without case, spaces or punctuation."""


def is_private(record: Any) -> bool:
    names = usual_fields_of(record) if type(record) is dict else {}
    return not names.keys().isdisjoint(MARKS) and any(
        bare(as_written(record[names[role]])) in values for role, values in MARKS.items() if role in names
    )
