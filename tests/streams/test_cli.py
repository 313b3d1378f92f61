import json
import logging
import subprocess
import sys

import pytest

from streams.logs import LogSettings, configure
from streams.processes import TEREC, free_port
from tests.running import environment, terec


def test_help_and_version_work_beside_someone_elses_models_folder(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/__init__.py").write_text("raise SystemExit('theirs')")
    assert "worker" in terec("--help", cwd=tmp_path).stdout
    assert "--interval DURATION" in terec("worker", "--help", cwd=tmp_path).stdout
    assert terec("--version").stdout.startswith("terec 0.")


def test_no_command_imports_a_heavy_library_before_it_runs():
    script = (
        "import sys, streams.cli; first = set(sys.modules);"
        "from streams.command_line.catalogue import COMMANDS, load; list(map(load, COMMANDS));"
        "print(first & {'cyclopts', 'rich'} | set(sys.modules) & {'numpy', 'kafka', 'aiokafka', 'aiohttp'})"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "status", "sentence"),
    [
        (["wach"], 2, "did you mean watch?"),
        (["\x1b[2J"], 2, r"\x1b[2J is not a command"),
        (["kafka", "--port", "70000"], 2, "--port"),
        (["kafka", "--config", "no-such.toml"], 1, "no-such.toml: No such file"),
        (["watch", "--broker", f"127.0.0.1:{free_port()}"], 1, "start one with `terec kafka`"),
    ],
    ids=range(5),
)
def test_a_mistake_is_one_line_on_stderr(arguments, status, sentence):
    result = terec(*arguments, check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert sentence in result.stderr


def test_the_last_words_are_json_where_the_logs_are(tmp_path):
    result = terec(
        "restore",
        tmp_path / "none",
        "--log-format",
        "json",
        "--broker",
        f"127.0.0.1:{free_port()}",
        check=False,
    )
    assert "No such file" in json.loads(result.stderr)["message"]


def test_a_closed_pipe_ends_a_command_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TEREC, "doctor", "--setup"], env=environment(), **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.fixture
def logged(capsys):
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level

    def logged(**settings):
        configure(LogSettings(**settings))
        logging.getLogger("aiokafka.conn").error("retrying")
        logging.getLogger("streams.worker").debug("detail")
        logging.getLogger("streams.worker").info("Saw %s", "a\n\x1b[31mb", extra={"shard": 3})
        return capsys.readouterr().err.splitlines()

    yield logged
    root.handlers, root.level = handlers, level


def test_logs_are_ours_alone_and_no_text_can_forge_a_line(logged):
    [line] = logged()
    assert line.endswith(r"INFO    Saw a\n\x1b[31mb")
    [entry] = map(json.loads, logged(log_format="json"))
    assert (entry["level"], entry["message"], entry["shard"]) == ("info", "Saw a\n\x1b[31mb", 3)
    assert len(logged(log_level="debug")) == 3
