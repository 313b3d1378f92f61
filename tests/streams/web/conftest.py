import time
import uuid

import pytest

from models.planted import plant
from streams.cluster.settings import ClusterSettings
from streams.sending.send import send_posts
from tests.http_client import Client
from tests.running import Worker


@pytest.fixture(scope="package")
def planted():
    return plant(posts=6000, users=100, items=60, end=int(time.time()))


@pytest.fixture(scope="package")
def site_cluster(broker):
    return ClusterSettings(broker=broker, app_id=f"test-{uuid.uuid4().hex[:10]}")


@pytest.fixture(scope="package")
def site(site_cluster, planted, tmp_path_factory):
    """A worker without tokens that has learned the generated stream. Tests bring their own users and tags."""
    worker = Worker(tmp_path_factory.mktemp("site"), site_cluster)
    try:
        worker.wait_until_ready()
        send_posts(planted.posts, site_cluster)
        worker.wait_until(lambda: worker.get("/api/v1/status")["events"] == len(planted.posts.items.values))
        worker.wait_until(lambda: worker.get("/api/v1/themes")["interests"])
        yield Client(worker)
        assert "Traceback" not in worker.log, worker.log
    finally:
        worker.kill()


@pytest.fixture
def open_page(browser):
    """`open_page(url, **context)`. A script error, a CSP violation or a request elsewhere fails the test."""
    contexts, faults = [], []

    def open_at(url, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page, origin = contexts[-1].new_page(), url.partition("/#")[0]
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(url)
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert not faults
