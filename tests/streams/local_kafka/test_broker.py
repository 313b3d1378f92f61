import hashlib
import signal
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from streams.cluster import clients
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_events_topic
from streams.errors import UserError
from streams.local_kafka.jars import Jar, classpath, download
from streams.processes import free_port
from tests.running import Running, descendants, eventually, terec


@pytest.mark.long
def test_kafka_keeps_its_topics_needs_no_network_and_leaves_no_process_however_it_ends(tmp_path):
    classpath()
    port = free_port()
    cluster = ClusterSettings(broker=f"127.0.0.1:{port}")
    offline = {"TEREC_MAVEN_REPOSITORY": f"http://127.0.0.1:{free_port()}"}
    for ending, status in ((signal.SIGINT, 0), (signal.SIGKILL, -9)):
        arguments = "kafka", "--port", port, "--data-dir", tmp_path / "déjà vu"
        kafka = Running(tmp_path / f"{ending}.log", *arguments, env=offline)
        kafka.wait_until(lambda: "listening" in kafka.log)  # noqa: B023
        with clients.admin(cluster) as admin:
            assert admin.list_topics() == ([] if ending == signal.SIGINT else ["terec.events"])
        ensure_events_topic(cluster)
        alive = descendants(kafka.process.pid)
        assert "java" in alive()
        kafka.process.send_signal(ending)
        assert kafka.process.wait() == status
        eventually(lambda: not alive(), timeout=20)  # noqa: B023
        assert kafka.log.count("\n") == 1
        kafka.kill()


def test_a_busy_port_is_one_sentence(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        result = terec("kafka", "--port", port, "--data-dir", tmp_path, check=False)
    assert result.stderr.startswith(f"terec: Port {port} is in use")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (folder := tmp_path / "mirror/org/example/1").mkdir(parents=True)
    (folder / "example-1.jar").write_bytes(b"genuine")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("TEREC_MAVEN_REPOSITORY", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield
        server.shutdown()


def test_a_jar_is_kept_only_if_it_has_its_pinned_checksum(mirror):
    jar = Jar(hashlib.sha256(b"genuine").hexdigest(), "org:example:1")
    with pytest.raises(UserError, match="pinned SHA-256"):
        download(jar._replace(sha256="0" * 64))
    with pytest.raises(UserError, match=r"Could not download example-2\.jar"):
        download(jar._replace(coordinate="org:example:2"))
    assert not list(jar.path.parent.iterdir())
    download(jar)
    assert jar.path.read_bytes() == b"genuine"
