import numpy as np

from models.blend.inputs import Feature
from models.engine import Engine, ItemSnapshot
from models.lanes import WIDTH
from models.packing import pack, unpack
from tests.engines import NOW, crowd, offline


def test_a_snapshot_of_version_1_keeps_all_but_what_has_changed_its_meaning():
    old = offline(*crowd("python", 20))
    old.side.table.items["leaning"][1:] = old.side.network["weights"][:] = old.side.network["paces"][:] = 0.5
    clock = old.side.table.catalog.public["clock"]
    clock["leapt_from"], clock["leap"] = NOW - 10_000, 0

    def restored(fields):
        return Engine(old.settings, snapshot=unpack(pack(old.snapshot()[:fields]), ItemSnapshot)).side

    side = restored(fields=4)
    assert side.table.items["leaning"][1].tolist() == [0.5] * 2 + [0] * (WIDTH - 2)
    changed = np.flatnonzero(side.network["weights"] != 0.5)
    assert len(changed) == WIDTH + 1
    assert (changed[:WIDTH] // WIDTH == Feature.ANNIVERSARY).all()
    assert (side.network["paces"] == offline().side.network["paces"]).all()
    assert side.table.catalog.public["clock"]["leap"] == old.time - (NOW - 10_000)
    assert side.table.items["events"][1] == 20
    assert restored(fields=5).network.tobytes() == old.side.network.tobytes()
