"""Writing a file so that a command that fails or is interrupted leaves the former one as it was."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from streams.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Enter it before the work, so that a path that cannot be written is refused at once."""
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, has no former content and must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.touch()
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with partial.open("wb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
