import json
import socket

from streams.processes import LOOPBACK, free_port
from tests.running import flags, terec


def test_recommend_prints_the_list_that_the_api_gives(site, planted):
    user = planted.users[3]
    options = ["--url", site.worker.url, "--k", 3, "--prefix", "c", "--exclude", "coffee", "--new", "--json"]
    printed = json.loads(terec("recommend", user, *options).stdout)
    expected = site.items(user=user, k=3, prefix="c", exclude=["coffee"], new=True)
    assert [entry["item"] for entry in printed["items"]] == expected and len(expected) == 3


def test_recommend_prints_users_text_as_text(site):
    site.send({"user": "[red]vandal", "item": "[bold]:smile:\x1b[2J"})
    printed = terec("recommend", "[red]vandal", "--prefix", "[bold", "--port", site.worker.port).stdout
    assert "[red]vandal" in printed and r"[bold]:smile:\x1b[2J" in printed


def test_status_shows_workers_shards_and_recall(site):
    printed = terec("status", "--port", site.worker.port).stdout
    for expected in (site.worker.url, "8 of 8 served", "Last refit", "blend 0.", "most-recent 0."):
        assert expected in printed


def test_a_mistake_is_one_sentence(site, cluster, tmp_path):
    with socket.create_server((LOOPBACK, 0)) as busy:
        port = busy.getsockname()[1]
        mistakes = {
            "No worker answers": ["status", "--port", free_port()],
            "--k": ["recommend", "ann", "--k", 0, "--port", site.worker.port],
            "USER: ": ["recommend", "a" * 5000, "--port", site.worker.port],
            "--exclude: ": ["recommend", "ann", "--exclude", "a" * 5000, "--port", site.worker.port],
            "TEREC_ADMIN_TOKEN": ["worker", *flags(cluster), "--host", "0.0.0.0", "--port", port],
            f"Port {port} is in use": ["worker", *flags(cluster), "--port", port, "--data-dir", tmp_path],
        }
        for cause, command in mistakes.items():
            result = terec(*command, check=False)
            assert (
                result.returncode
                and cause in result.stderr.splitlines()[-1]
                and "Traceback" not in result.stderr
            )
