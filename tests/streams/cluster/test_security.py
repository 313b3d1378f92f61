import json
import shlex
from dataclasses import replace
from itertools import pairwise

import pytest
from kafka import TopicPartition
from kafka.admin import OffsetSpec

from streams.cluster import clients
from streams.cluster.layout import Topics
from streams.cluster.rights import creating_right, operator_rights, worker_rights
from streams.cluster.topics import ensure_topics
from streams.command_line.sources import as_variables
from streams.doctor.checks import examine
from streams.doctor.setup import setup_script
from streams.errors import UserError
from tests.running import eventually, terec
from tests.traffic import passed_on, produce

WAYS = ["tls", "mutual", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN-clear", "SCRAM-SHA-512-clear"]


def errors(cluster, sources=()):
    return [finding for finding in examine(cluster, 1, sources) if finding.level == "error"]


def allow(secured, cluster, rights):
    for right in rights:
        secured.grant(right.command("User:app"))
    eventually(lambda: not errors(cluster), timeout=20)


def set_up_as_printed(secured, cluster):
    """Follows `terec doctor --setup`."""
    with secured.admin() as admin:
        for line in setup_script(replace(cluster, replication_factor=1), 1, ()):
            if line.startswith("kafka-acls.sh"):
                secured.grant(line.replace('"${PRINCIPAL:?}"', "User:app"))
            elif line.startswith("kafka-topics.sh"):
                words = shlex.split(line)
                pairs = list(pairwise(words))
                given = dict(pairs)
                request = {
                    "num_partitions": int(given["--partitions"]),
                    "replication_factor": int(given["--replication-factor"]),
                    "configs": dict(value.split("=") for option, value in pairs if option == "--config"),
                }
                admin.create_topics({given["--topic"]: request})
    eventually(lambda: not errors(cluster), timeout=20)


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_connecting_reaches_the_broker(secured, way):
    with clients.admin(secured.settings(way)) as admin:
        assert len(admin.describe_cluster()["brokers"]) == 1


@pytest.mark.parametrize(
    ("way", "changes", "advice"),
    [
        ("tls", {"tls_ca": None}, "expects TLS"),
        ("tls", {"tls_ca": None, "tls": True}, "is not trusted"),
        ("tls", {"tls_ca": "no-such.pem"}, "readable PEM file"),
        ("mutual", {"tls_cert": None, "tls_key": None}, "--tls-cert"),
        ("mutual", {"tls_key_password": "wrong"}, "TEREC_TLS_KEY_PASSWORD"),
        ("mutual", {"tls_key_password": ""}, "TEREC_TLS_KEY_PASSWORD"),
        ("PLAIN", {"sasl_password": "wrong-s3cret"}, "refused the login of 'app'"),
        ("SCRAM-SHA-512", {"sasl_password": "wrong-s3cret"}, "refused the login of 'app'"),
        ("PLAIN-clear", {"tls": True}, "speaks TLS"),
        ("PLAIN", {"sasl_mechanism": None, "sasl_username": "", "sasl_password": ""}, "expects no login"),
        (
            "tls",
            {"sasl_mechanism": "PLAIN", "sasl_username": "app", "sasl_password": "s3cret"},
            "--sasl-mechanism",
        ),
    ],
)
def test_each_mistake_is_named_without_the_secret(secured, way, changes, advice):
    with pytest.raises(UserError, match=advice) as refusal:
        ensure_topics(secured.settings(way, **changes), shards=1)
    assert "s3cret" not in str(refusal.value)


def test_a_certificate_from_another_authority_or_for_another_name_is_refused(secured):
    with pytest.raises(UserError, match="--tls-cert"):
        clients.admin(secured.settings("mutual", tls_cert=secured.folder / "stranger.pem", tls_key=None))
    cluster = secured.settings("tls")
    with pytest.raises(UserError, match="mismatch"):
        clients.admin(replace(cluster, broker=cluster.broker.replace("127.0.0.1", "localhost")))


def test_the_doctor_names_exactly_the_missing_rights_and_its_acls_supply_them(secured):
    cluster = secured.settings("SCRAM-SHA-256")
    topics = Topics(cluster.app_id)
    with pytest.raises(UserError, match="terec doctor"):
        ensure_topics(cluster, shards=1)
    missing = [finding.acl for finding in errors(cluster, ["clicks"])]
    assert sorted(missing) == sorted(right.command("User:app") for right in worker_rights(topics, ["clicks"]))

    for acl in missing:
        secured.grant(acl)
    creating = creating_right(topics).command("User:app")
    eventually(lambda: [finding.acl for finding in errors(cluster)] == [creating], timeout=20)
    allow(secured, cluster, [creating_right(topics)])
    assert topics.changelog in ensure_topics(cluster, shards=1)


@pytest.mark.long
@pytest.mark.parametrize("way", ["tls", "mutual", "PLAIN", "SCRAM-SHA-512", "SCRAM-SHA-256-clear"])
def test_a_worker_and_every_command_need_only_the_listed_rights_and_show_no_secret(
    secured, start_worker, tmp_path, way
):
    cluster = secured.settings(way)
    set_up_as_printed(secured, cluster)
    env = as_variables(cluster) | {"TEREC_LOG_LEVEL": "debug", "TEREC_DATA_DIR": str(tmp_path)}
    shown = []

    def run(*arguments, **options):
        result = terec(*arguments, env=env, **options)
        shown.append(result.stdout + result.stderr)
        return result

    worker = start_worker(cluster, "--shards", 1, env=env)
    run("send", "-", input='{"user": "ann", "item": "python", "time": 1700000000}\n')
    assert json.loads(run("watch", "--user", "ann", "--count", 1, "--json").stdout)["events"] == 1
    run("doctor")
    run("backup", tmp_path / "state")
    # Trimming is the one thing for which a worker needs to delete.
    produce(cluster, [(b"", passed_on([], 0, []))], Topics(cluster.app_id).shards)
    eventually(lambda: first_offset(secured, Topics(cluster.app_id).shards) > 0)
    shown.append(json.dumps(worker.get("/api/v1/status")))
    assert worker.stop() == 0

    if way != "tls":  # Without a certificate or a login, we are this broker's administrator.
        assert "nothing has been changed" in run("reset", "--yes", check=False).stderr
    allow(secured, cluster, operator_rights(Topics(cluster.app_id)))
    run("reset", "--yes")
    run("restore", tmp_path / "state")
    assert "s3cret" not in "".join([*shown, worker.log, repr(cluster)])


def first_offset(secured, topic):
    with secured.admin() as admin:
        [found] = admin.list_partition_offsets({TopicPartition(topic, 0): OffsetSpec.EARLIEST}).values()
    return found.offset
