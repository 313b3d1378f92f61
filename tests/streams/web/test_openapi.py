import os
import subprocess
import sys
from pathlib import Path

from tests.running import environment

CONFIGURATION = Path(__file__).with_name("schemathesis.toml")
EXAMPLES = os.environ.get("TEREC_TEST_EXAMPLES", "15")


def test_schemathesis_finds_no_error_and_no_departure_from_the_spec(cluster, start_worker, tmp_path):
    # A worker of its own, because what is generated blocks and forgets at random.
    worker = start_worker(cluster)
    command = [
        sys.executable, "-m", "schemathesis.cli", "--config-file", CONFIGURATION,
        "run", f"{worker.url}/openapi.json", "--checks", "all", "--seed", "1", "--max-examples", EXAMPLES,
    ]  # fmt: skip
    result = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in worker.log
