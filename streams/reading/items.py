"""The form in which items match, and the form in which they are shown."""

from unicodedata import normalize

from streams.reading.settings import ReadingSettings


def label_of(written: str, settings: ReadingSettings) -> str:
    """The item as its user spelled it, without a leading # or space around it."""
    if settings.exact_items:
        return written
    return written.strip().lstrip(_BEFORE_LABEL)


def matching_form(label: str, settings: ReadingSettings) -> str:
    """The form that all spellings of an item share. It is its own matching form."""
    if settings.exact_items:
        return label
    if label.isascii():
        return label_of(label, settings).lower()
    # Folding can leave accents apart from their letters, so the result is composed again.
    return label_of(normalize("NFKC", normalize("NFKC", label).casefold()), settings)


_BEFORE_LABEL = "#＃﹟" + "".join(filter(str.isspace, map(chr, range(0x3001))))
