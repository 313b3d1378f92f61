"""The `terec` command as a user runs it: a process, with its output kept for the test."""

import json
import os
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import suppress

import psutil
import pytest

from streams.processes import LOOPBACK, TEREC, Child, free_port

PATIENCE = int(os.environ.get("TEREC_TEST_PATIENCE", 240))
"""Seconds until a test gives up waiting. Generous, because kernels may have to be compiled first."""


def environment(**variables):
    """Ours, without the settings of whoever runs the tests."""
    return {name: value for name, value in os.environ.items() if not name.startswith("TEREC_")} | variables


def terec(*arguments, env=None, check=True, **options):
    command = [*TEREC, *map(str, arguments)]
    result = subprocess.run(
        command, env=environment(**env or {}), capture_output=True, text=True, timeout=PATIENCE, **options
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def flags(cluster):
    return ["--broker", cluster.broker, "--app-id", cluster.app_id]


def eventually(condition, timeout=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {timeout} s: {condition}"
        time.sleep(0.1)
    return value


def fetch(url):
    """The status and body of a GET, or (None, "") if nothing answers."""
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return None, ""


class Running:
    """A command in the background."""

    def __init__(self, log_path, *arguments, env=None):
        self.log_path = log_path
        self.arguments = list(map(str, arguments))
        self.env = environment(**env or {})
        self.launch()

    def launch(self):
        with self.log_path.open("ab") as log:
            self.process = Child([*TEREC, *self.arguments], log, self.env)

    @property
    def log(self):
        return self.log_path.read_text()

    def wait_until(self, condition):
        def holds():
            value = condition()
            assert value or self.process.poll() is None, f"terec {self.arguments[0]} ended:\n{self.log}"
            return value

        return eventually(holds)

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.stop()
        return self.process.returncode

    def kill(self):
        self.process.kill()
        self.process.stop()


class Worker(Running):
    def __init__(self, folder, cluster, *arguments, env=None, data_dir=None):
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.data_dir = data_dir or folder / f"worker-{self.port}"
        own = ["--port", self.port, "--data-dir", self.data_dir]
        super().__init__(
            folder / f"worker-{self.port}.log", "worker", *flags(cluster), *own, *arguments, env=env
        )

    def wait_until_ready(self):
        self.wait_until(lambda: fetch(f"{self.url}/readyz")[0] == 200)

    def start(self):
        """Again, on the same port and folder, after `stop` or `kill`."""
        self.launch()
        self.wait_until_ready()

    def get(self, path):
        """The JSON answer, or None unless the status is 200."""
        status, body = fetch(self.url + path)
        return json.loads(body) if status == 200 else None

    def metric(self, name):
        """The value of a sample, named as in /metrics with its labels, or None."""
        samples = (line.rpartition(" ") for line in fetch(f"{self.url}/metrics")[1].splitlines())
        return next((float(value) for sample, _, value in samples if sample == name), None)


def needs(*tools):
    """Skips a test on a machine that lacks these programs. CI installs them, so there it fails instead."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(
        bool(missing) and not os.environ.get("CI"), reason=f"needs {', '.join(missing)}"
    )


def descendants(pid):
    """A function that names those of the process's present descendants that are still alive."""
    # Less the shell that ties the process to the test, which only the test ends.
    family = [
        process
        for process in psutil.Process(pid).children(recursive=True)
        if (process.name(), os.getpgid(process.pid)) != ("sh", pid)
    ]

    def alive():
        names = []
        for process in family:
            with suppress(psutil.NoSuchProcess):
                names += [process.name()] * (
                    process.is_running() and process.status() != psutil.STATUS_ZOMBIE
                )
        return names

    return alive
