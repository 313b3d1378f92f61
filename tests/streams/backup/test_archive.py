import pytest

from streams.backup import archive
from streams.errors import UserError
from streams.state.format import VERSION

FRAMES = [
    archive.Header(VERSION, "terec", 1.0, {"shards": 1}),
    archive.Records(0, archive.Part.ROWS, [(b"ann", bytes(range(200)))]),
]


def write(path, frames):
    with archive.writing(path) as add:
        for frame in frames:
            add(frame)
    return path


def test_a_backup_reads_back_and_only_its_owner_may(tmp_path):
    path = write(tmp_path / "state", FRAMES)
    assert list(archive.frames(path)) == FRAMES
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_file_cut_short_or_changed_anywhere_is_refused_or_still_right(tmp_path):
    path = write(tmp_path / "state", FRAMES)
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                archive.verify(path)
            except UserError:
                continue
            assert list(archive.frames(path)) == FRAMES
            assert len(damaged) >= len(whole) - 4


def test_an_interrupted_backup_leaves_the_earlier_one_and_nothing_else(tmp_path):
    def interrupted():
        yield FRAMES[0]
        raise KeyboardInterrupt

    path = write(tmp_path / "state", FRAMES)
    with pytest.raises(KeyboardInterrupt):
        write(path, interrupted())
    assert list(archive.frames(path)) == FRAMES
    assert list(tmp_path.iterdir()) == [path]


def test_another_format_is_refused_by_its_version(tmp_path):
    assert archive.verify(write(tmp_path / "older", [archive.Header(1, "terec", 1.0)])).version == 1
    with pytest.raises(UserError, match=f"format version {VERSION + 1}"):
        archive.verify(write(tmp_path / "state", [archive.Header(VERSION + 1, "terec", 1.0)]))
