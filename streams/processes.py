"""Child processes that never outlive us, and ports for them to listen on."""

import os
import random
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from streams.errors import UserError

LOOPBACK = "127.0.0.1"

TEREC = (sys.executable, "-P", "-m", "streams")
"""Our own command. With -P, a `models` folder in the working directory cannot hide ours."""

# A subshell waits on a pipe that only we can write to. However we end, kill -9 included, the pipe
# closes and the subshell kills the child's whole process group.
_TETHER = 'exec 3<&0; (trap "" INT TERM; read _ <&3; kill -KILL 0) >&- 2>&- & exec "$@" </dev/null 3<&-'


class Child(subprocess.Popen[bytes]):
    """A process in its own session, so that Ctrl-C reaches only us and we choose the order of stopping."""

    def __init__(
        self,
        command: Sequence[str | Path],
        output: IO[bytes] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(
            ["/bin/sh", "-c", _TETHER, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=env,
            start_new_session=True,
        )

    def stop(self, patience: float = 20) -> None:
        """Ask it to end, and after `patience` seconds kill it and all that it started."""
        assert self.stdin
        if self.stdin.closed:
            return
        try:
            self.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.wait(patience)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.stdin.close()
            self.wait()


def port_is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def require_free_port(port: int, flag: str = "--port") -> None:
    if not port_is_free(port):
        raise UserError(
            f"Port {port} is in use or reserved: stop what holds it, or choose another with {flag}."
        )


def free_port() -> int:
    # Below the range that the system gives to outgoing connections, one of which could otherwise
    # take the port while its server restarts.
    candidates = random.SystemRandom().sample(range(20_000, 32_000), 100)
    return next(filter(port_is_free, candidates))
