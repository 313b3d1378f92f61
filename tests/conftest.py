import os
import shutil
import uuid

import pytest
from hypothesis import settings

from streams.cluster.settings import ClusterSettings
from streams.local_kafka.broker import Broker
from tests.running import Worker

CHROMIUM_FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """The address of a real Kafka: the one in TEREC_TEST_BROKER, or else one of our own."""
    if address := os.environ.get("TEREC_TEST_BROKER"):
        yield address
        return
    with Broker(tmp_path_factory.mktemp("kafka")) as own:
        yield own.address


@pytest.fixture
def cluster(broker):
    """Settings for that broker, with an app id that nothing else has."""
    return ClusterSettings(broker=broker, app_id=f"test-{uuid.uuid4().hex[:10]}")


@pytest.fixture
def start_worker(tmp_path):
    """`start_worker(cluster, *flags)` runs `terec worker` and waits until it is ready."""
    workers = []

    def start(cluster, *arguments, wait=True, **options):
        workers.append(worker := Worker(tmp_path, cluster, *arguments, **options))
        if wait:
            worker.wait_until_ready()
        return worker

    yield start
    for worker in workers:
        worker.kill()
        # pytest shows this only if the test failed.
        print(f"--- {worker.log_path.name}\n{worker.log}")


@pytest.fixture(scope="module")
def browser():
    """While it is open, Playwright holds this thread's event loop, so `asyncio.run` cannot be used."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
