import json
import re
import subprocess
import sys
from pathlib import Path

from streams.cluster.layout import Topics
from tests.running import PATIENCE, eventually, needs
from tests.traffic import last_lists, published_events, records_of

PAGE = (Path(__file__).parents[2] / "docs/producing.md").read_text()


@needs("kcat")
def test_the_examples_do_what_the_page_says(cluster, start_worker):
    start_worker(cluster, "--shards", 2)
    examples = iter(re.findall(r"```(python|sh)\n(.*?)```", PAGE, re.DOTALL))

    def run_next():
        language, code = next(examples)
        code = code.replace("localhost:9092", cluster.broker).replace("terec.", f"{cluster.app_id}.")
        command = [sys.executable, "-c"] if language == "python" else ["sh", "-ec"]
        return subprocess.check_output([*command, code], text=True, timeout=PATIENCE)

    run_next(), run_next()
    eventually(lambda: published_events(cluster) == {"ann": 3})
    assert "'Python'" in run_next()
    shown = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
    published = json.loads(run_next().splitlines()[-1])
    assert (list(published), list(published["items"][0])) == (list(shown), list(shown["items"][0]))
    eventually(lambda: records_of(cluster, Topics(cluster.app_id).trending))
    assert json.loads(run_next())["items"]
    rejected = run_next()
    assert all(f"{header}=" in rejected for header in re.findall(r"`(terec-[\w-]+)`", PAGE))
    assert rejected.startswith('{"item": "python"}')
    run_next()
    eventually(lambda: last_lists(cluster) == {"ann": None})
    assert next(examples, None) is None
