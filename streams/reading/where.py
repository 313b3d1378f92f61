"""Which JSON records `--where` keeps."""

from typing import Any

from streams.reading import fields
from streams.reading.settings import ReadingSettings


class Where:
    """A record may well lack a field, and is then left out. Only a field that all of them lack is a fault.

    What is remembered here serves `diagnosis` alone, and never changes which records are kept.
    """

    def __init__(self, settings: ReadingSettings) -> None:
        self.allowed = fields.conditions(settings)
        self._never_found = list(self.allowed)
        self._found_instead: list[str] | None = None

    def keeps(self, record: dict[str, Any]) -> bool:
        if self._never_found:
            self._note_fields_of(record)
        return not self.allowed or all(
            _is_among(fields.follow(record, path), values) for path, values in self.allowed.items()
        )

    def diagnosis(self) -> str:
        """What to change if a field has been in none of the records so far, as when it is misspelt."""
        if not self._never_found or self._found_instead is None:
            return ""
        return fields.missing("where", self._never_found[0], self._found_instead).detail

    def _note_fields_of(self, record: dict[str, Any]) -> None:
        self._never_found = [one for one in self._never_found if fields.follow(record, one) is fields.ABSENT]
        self._found_instead = self._found_instead or fields.paths_of(record)


def _is_among(value: object, allowed: set[str]) -> bool:
    if type(value) is list:
        return any(_is_among(element, allowed) for element in value)
    return value is not fields.ABSENT and fields.as_written(value) in allowed
