"""A query's filters, as a request that kernels can answer."""

import numpy as np

from models.items.records import BOARD_SIZE, Withheld
from models.items.table import ItemTable
from models.lists import Query
from models.ranking.records import SPARE_EXTRAS, Request, Scorer
from models.settings import LONGEST_LIST, MODELS, EngineSettings

_NO_EXTRAS = np.zeros(0, np.int32)


def request_for(query: Query, settings: EngineSettings, table: ItemTable) -> Request:
    k, model = settings.k if query.k is None else query.k, query.model or settings.model
    if not 1 <= k <= LONGEST_LIST:
        raise ValueError(f"k must be between 1 and {LONGEST_LIST:,}, not {k}.")
    if model not in MODELS:
        raise ValueError(f"The model must be one of {', '.join(MODELS)}, not {model!r}.")
    return Request(Scorer.of(model), int(k), bool(query.new), _withheld(query, table), _NO_EXTRAS)


def with_best_items(request: Request, query: Query, table: ItemTable) -> Request:
    """The sources know nothing of prefixes or long lists, so those get the table's best matches as well."""
    if not query.prefix and request.k + len(query.exclude) <= BOARD_SIZE:
        return request
    slots = np.flatnonzero(request.withheld == Withheld.NO.value)
    coldness, count = -table.catalog.warmth[slots], request.k + SPARE_EXTRAS
    best = np.argpartition(coldness, count)[:count] if len(slots) > count else np.arange(len(slots))
    return request._replace(extras=slots[best[np.argsort(coldness[best], kind="stable")]].astype(np.int32))


def _withheld(query: Query, table: ItemTable) -> np.ndarray:
    withheld = table.catalog.withheld
    if query.prefix:
        matches = _beginning_with(query.prefix, table)
        withheld = np.full_like(withheld, Withheld.FROM_ALL)
        withheld[matches] = table.catalog.withheld[matches]
    if query.exclude:
        withheld = withheld.copy()
        withheld[table.slots_of(query.exclude)] = Withheld.FROM_ALL
    return withheld


def _beginning_with(prefix: str, table: ItemTable) -> np.ndarray:
    encoded = prefix.encode()
    initials = table.initials[: table.end].view("<u8")
    first_bytes = encoded[: initials.itemsize]
    mask = np.uint64(256 ** len(first_bytes) - 1)
    slots = np.flatnonzero(initials & mask == np.uint64(int.from_bytes(first_bytes, "little")))
    if first_bytes == encoded and "\0" not in prefix:
        return slots
    return slots.compress([name.startswith(prefix) for name in table.names[slots].tolist()])
