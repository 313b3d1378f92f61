"""A worker's own folder inside the data directory, which several workers may share."""

import fcntl
import os
import shutil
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


def delete_idle_folders(data_dir: Path, app_id: str) -> None:
    """A worker that holds one may be yet to join its group, or may belong to another broker."""
    for path in list((data_dir / app_id).glob("worker-*/lock")):
        with path.open("w") as lock:
            if _take(lock.fileno()):
                shutil.rmtree(path.parent)


def _take(lock: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The folder may have been deleted since the file was opened.
        return os.fstat(lock).st_nlink > 0
    return False
