"""Bringing an item side that was restored from an earlier format version up to date."""

from models.blend.inputs import Feature
from models.blend.network import relearn
from models.compiled import Record
from models.items.table import ItemTable

_LEANINGS_THAT_KEPT_THEIR_MEANING = 2


def from_version_1(table: ItemTable, network: Record) -> None:
    """The layouts are the same, but a feature and most leanings stood for other things: TCAM, and tastes."""
    relearn(network, Feature.ANNIVERSARY)
    table.items["leaning"][:, _LEANINGS_THAT_KEPT_THEIR_MEANING:] = 0
    clock = table.catalog.public["clock"]
    if clock["leapt_from"] and not clock["leap"]:
        clock["leap"] = max(clock["now"] - clock["leapt_from"], 0)
