"""File systems in memory, one for each worker, so that one can be made full."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.running import eventually

_SIZE = "2g"


@contextmanager
def mounted(parent):
    disk = Path(tempfile.mkdtemp(prefix="disk-", dir=parent))
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_SIZE}", "tmpfs", disk]).returncode:
        sys.exit("fill-disk needs to mount a tmpfs: run under `unshare -rm`, or leave it out of --kinds.")
    try:
        yield disk
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def full(disk):
    # A disk cannot shrink below what it holds, and the worker is still writing.
    eventually(lambda: _resize(disk, shutil.disk_usage(disk).used + 65_536), timeout=20)
    try:
        yield
    finally:
        assert _resize(disk, _SIZE)


def _resize(disk, size):
    command = ["mount", "-o", f"remount,size={size}", "tmpfs", disk]
    return subprocess.run(command, capture_output=True).returncode == 0
