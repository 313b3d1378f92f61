from hypothesis import given
from hypothesis import strategies as st

from models.users.store import ShardStore

KEY = b"key"


@given(st.lists(st.sampled_from(["save", "delete", "take", "write", "mark"])))
def test_the_newest_row_is_found_at_every_step_of_its_way_to_storage(steps):
    disk, taken, latest = {KEY: b"first"}, [], b"first"
    store = ShardStore(0, lambda _, keys: list(map(disk.get, keys)))
    for number, step in enumerate(steps):
        if step in ("save", "delete"):
            latest = b"%d" % number if step == "save" else b""
            store.save([KEY], [latest or None])
        elif step == "take":
            taken = store.take() or taken
        else:
            disk.update(taken)
            if step == "mark":
                store.mark_stored()
        assert store.newest([KEY]) == [latest]
