"""A worker's own folder inside the data directory, which several workers may share."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from streams.errors import UserError


@contextmanager
def claim_folder(data_dir: Path, app_id: str) -> Iterator[Path]:
    """The first folder that no running worker holds, so that a restarted one finds its rows again."""
    for number in count(1):
        folder = data_dir / app_id / f"worker-{number}"
        try:
            # Users' histories are in here.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (folder / "lock").open("w")
        except OSError as error:
            raise UserError(
                f"Cannot write to {folder} ({error.strerror}); choose another --data-dir."
            ) from error
        with lock:
            if _take(lock.fileno()):
                yield folder
                return


def _take(lock: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
