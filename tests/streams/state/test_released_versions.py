from urllib.parse import quote

import msgspec
import pytest

from models.packing import unpack
from streams.errors import UserError
from streams.state.format import LAYOUT_KEY, VERSION, Layout
from streams.state.layout import check_layout
from tests.streams.state import frozen
from tests.traffic import last_lists, produce, records_of


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_state_of_every_released_version_opens_whole(cluster, start_worker, version):
    users, items = frozen.thaw(version, cluster)
    worker = start_worker(cluster, *frozen.FLAGS)

    assert {user: worker.get(f"/api/v1/users/{user}")["events"] for user in users} == users
    assert {item: worker.get(f"/api/v1/items/{quote(item)}")["events"] for item in items} == items
    assert worker.get("/api/v1/themes")["interests"]
    assert worker.get("/api/v1/items/spam")["blocked"]
    assert [entry["item"] for entry in worker.get("/api/v1/users/picky")["hidden"]] == ["hiking"]

    again = [frozen.ACTIONS[0], frozen.ACTIONS[2], {"user": "picky", "item": "rust", "time": frozen.END + 1}]
    produce(cluster, [(b"", msgspec.json.encode(event)) for event in again])
    worker.wait_until(lambda: worker.get("/api/v1/users/picky")["history"][0]["item"] == "rust")
    assert worker.wait_until(lambda: last_lists(cluster).get("picky"))["events"] == 3
    assert worker.get("/api/v1/users/gone") is None
    layouts = [it.value for it in records_of(cluster, f"{cluster.app_id}.snapshots") if it.key == LAYOUT_KEY]
    assert unpack(layouts[-1], Layout).version == VERSION


def test_state_of_a_later_version_is_refused():
    with pytest.raises(UserError, match=f"format version {VERSION + 1}"):
        check_layout(Layout(VERSION + 1, {}, {}), Layout(VERSION, {}, {}))
