"""Users and items as they are written, checked and made text."""

from streams.reading import limits
from streams.reading.items import label_of, matching_form
from streams.reading.rejections import Reason, UnusableError, quoted
from streams.reading.settings import ReadingSettings

_LARGEST_EXACT_FLOAT = 10**15
_REMEMBERED_SPELLINGS = 100_000
SURELY_FEW_ENOUGH = limits.ITEM_BYTES_PER_POST // limits.ID_BYTES


class Spellings(dict[str | int, str]):
    """The matching form of each spelling met lately, or "" for one that is no item."""

    def __init__(self, settings: ReadingSettings) -> None:
        self._settings = settings
        self.labels: dict[str | int, str] = {}

    def __missing__(self, written: str | int) -> str:
        try:
            self[written], self.labels[written] = self._item_and_label(written, "item")
        except UnusableError:
            return ""
        return self[written]

    def trim(self) -> None:
        if len(self) > _REMEMBERED_SPELLINGS:
            self.clear()
            self.labels.clear()

    def distinct(self, written: object, field: str) -> dict[str, str]:
        """Each distinct item of a post, with the label of its first spelling."""
        items: dict[str, str] = {}
        for one in written if type(written) is list else [written]:
            if type(one) is str and (item := self[one]):
                items.setdefault(item, self.labels[one])
            else:
                items.setdefault(*self._item_and_label(one, field))
            if len(items) > limits.ITEMS_PER_POST:
                break
        if len(items) > SURELY_FEW_ENOUGH:
            _refuse_too_many(items, field)
        return items

    def _item_and_label(self, written: object, field: str) -> tuple[str, str]:
        label = label_of(name_of(written, field), self._settings)
        return name_of(matching_form(label, self._settings), field), label


def name_of(value: object, field: str) -> str:
    """An id as text, so that 42 and "42" are one."""
    if type(value) is not str:
        value = _whole_number(value, field)
    if not value:
        raise UnusableError(Reason.BAD_VALUE, f"The {field} is empty; name one.", field)
    if len(value) > limits.ID_BYTES // 4 and len(value.encode()) > limits.ID_BYTES:
        detail = f"The {field} {quoted(value)} is over {limits.ID_BYTES} bytes long; use a shorter id."
        raise UnusableError(Reason.OVER_LIMIT, detail, field)
    return value


def _whole_number(value: object, field: str) -> str:
    if type(value) is int or (type(value) is float and value % 1 == 0 and abs(value) < _LARGEST_EXACT_FLOAT):
        return str(int(value))
    if value is None:
        raise UnusableError(Reason.MISSING_FIELD, f"The {field} has no value; give it one.", field)
    if type(value) is dict and field in ("user", "item"):
        detail = f"The {field} is an object; give the dotted path of its id with --{field}-field."
    elif type(value) is float:
        detail = f"The {field} {value:G} is a fraction, or a number that has lost digits; write ids as text."
    else:
        detail = f"The {field} {quoted(value)} is neither text nor a whole number; write ids as text."
    raise UnusableError(Reason.BAD_VALUE, detail, field)


def _refuse_too_many(items: dict[str, str], field: str) -> None:
    size = max(len("".join(names).encode()) for names in (items, items.values()))
    if len(items) > limits.ITEMS_PER_POST or size > limits.ITEM_BYTES_PER_POST:
        most = f"{limits.ITEMS_PER_POST:,} items or {limits.ITEM_BYTES_PER_POST:,} bytes of them"
        raise UnusableError(Reason.OVER_LIMIT, f"The post has over {most}; send it in parts.", field)
