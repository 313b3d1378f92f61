import json
import re
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from models.planted import plant
from streams.processes import Child, free_port
from streams.sending.send import send_posts
from streams.sending.settings import PaceSettings
from tests.running import eventually, fetch, needs

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "deploy/prometheus"
RULES = [
    rule
    for group in yaml.safe_load((PROMETHEUS / "alerts.yaml").read_text())["groups"]
    for rule in group["rules"]
]
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())
CASES = Path(__file__).with_name("alerts.test.yaml")


def promtool(*arguments, **options):
    result = subprocess.run(["promtool", *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


@needs("promtool")
def test_alerts_fire_when_they_should_and_only_then():
    promtool("check", "config", PROMETHEUS / "prometheus.yml")
    promtool("test", "rules", CASES)


@pytest.mark.parametrize("rule", [rule for rule in RULES if "alert" in rule], ids=lambda rule: rule["alert"])
def test_every_alert_has_a_case_and_a_runbook_entry(rule):
    page, anchor = rule["annotations"]["runbook"].split("#")
    assert anchor == rule["alert"].lower()
    assert f"### {rule['alert']}\n" in (ROOT / page).read_text()
    assert f"""labels: '{{alertname="{rule["alert"]}\"""" in CASES.read_text()


@pytest.fixture
def scrape(tmp_path):
    """Starts Prometheus with our configuration, pointed at a worker, and returns a way to query it."""
    running = []

    def scrape(worker):
        config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
        [job] = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}"]}]
        (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))
        address = f"127.0.0.1:{free_port()}"
        options = f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/tsdb"
        with (tmp_path / "prometheus.log").open("wb") as log:
            running.append(Child(["prometheus", *options, f"--web.listen-address={address}"], log))

        def query(expression):
            status, body = fetch(f"http://{address}/api/v1/query?{urlencode({'query': expression})}")
            assert status in (200, 503, None), body
            return json.loads(body)["data"]["result"] if status == 200 else []

        return query

    yield scrape
    for process in running:
        process.stop()


@needs("prometheus", "promtool")
def test_every_query_of_the_dashboard_and_rules_has_an_answer_from_a_real_worker(
    cluster, start_worker, scrape
):
    worker = start_worker(cluster, "--shards", 2, wait=False)
    query = scrape(worker)
    worker.wait_until_ready()
    eventually(lambda: query("terec_ready == 1"))
    send_posts(plant(posts=5000).posts, cluster, PaceSettings(rate=2500))
    eventually(lambda: query("terec_refits_total > 0") and query("rate(terec_hits_total[1m]) > 0"))

    metrics = fetch(f"{worker.url}/metrics")[1]
    promtool("check", "metrics", input=metrics)
    for target in (target for panel in DASHBOARD["panels"] for target in panel.get("targets", ())):
        expression = target["expr"].replace("$job", "terec").replace("$__rate_interval", "1m")
        answer = query(expression)
        assert answer, expression
        assert all(label in answer[0]["metric"] for label in re.findall(r"{{(\w+)}}", target["legendFormat"]))
    assert (
        query(re.search(r"label_values\((\w+), job\)", json.dumps(DASHBOARD))[1])[0]["metric"]["job"]
        == "terec"
    )
    for name in set(re.findall(r"(?<!:)\bterec_\w+", " ".join(rule["expr"] for rule in RULES))):
        assert f"# TYPE {name} " in metrics
    models = {each["metric"]["model"] for each in query("job_model:terec_predictions:increase1h")}
    assert models == {"blend", "trending", "most-recent"}
    assert not query('ALERTS{alertstate="firing"}')
