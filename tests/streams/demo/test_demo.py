import json
import signal

import pytest

from streams.processes import free_port
from tests.running import Running, descendants, eventually, fetch, terec


def start_demo(tmp_path, *arguments):
    port = free_port()
    # Settings meant for a real cluster, which the demo must ignore.
    env = {"TMPDIR": str(tmp_path), "TEREC_APP_ID": "production", "TEREC_TLS": "true"}
    demo = Running(tmp_path / "log", "demo", "--port", port, "--kafka-port", free_port(), *arguments, env=env)
    demo.wait_until(lambda: f"The page is at http://127.0.0.1:{port}" in demo.log)
    return demo, f"http://127.0.0.1:{port}"


def test_the_demo_serves_a_generated_stream_and_ctrl_c_leaves_nothing(tmp_path):
    demo, url = start_demo(tmp_path)
    demo.wait_until(lambda: json.loads(fetch(f"{url}/api/v1/recommendations?user=x")[1])["items"])
    assert fetch(url)[0] == 200
    alive = descendants(demo.process.pid)
    demo.process.send_signal(signal.SIGINT)
    assert demo.process.wait(60) == 0
    eventually(lambda: not alive(), timeout=20)
    assert "Traceback" not in demo.log
    assert not list(tmp_path.glob("terec-demo-*"))
    demo.kill()


@pytest.mark.long
def test_the_demo_replays_a_file_with_the_given_settings_and_kill_9_leaves_no_process(tmp_path):
    (events := tmp_path / "events.csv").write_text("who,tag,time\nann,AbC,1700000000\nann,abc,1700000001\n")
    demo, url = start_demo(tmp_path, events, "--user-field", "who", "--exact-items", "--model", "trending")
    demo.wait_until(lambda: json.loads(fetch(f"{url}/api/v1/users/ann")[1]).get("events") == 2)
    made = json.loads(fetch(f"{url}/api/v1/recommendations?user=ann")[1])
    assert (made["model"], {entry["item"] for entry in made["items"]}) == ("trending", {"AbC", "abc"})
    alive = descendants(demo.process.pid)
    demo.process.kill()
    eventually(lambda: not alive(), timeout=20)
    demo.kill()


def test_a_file_that_cannot_be_read_stops_the_demo_before_anything_starts(tmp_path):
    result = terec(
        "demo", tmp_path / "none.csv", "--port", free_port(), "--kafka-port", free_port(), check=False
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "none.csv" in result.stderr
