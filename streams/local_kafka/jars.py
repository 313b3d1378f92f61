"""Kafka's jars: downloaded once, and checked against `jars.sha256` at every start."""

import hashlib
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from streams.errors import UserError


class Jar(NamedTuple):
    sha256: str
    coordinate: str
    """Maven's GROUP:ARTIFACT:VERSION."""

    @property
    def path(self) -> Path:
        _, artifact, version = self.coordinate.split(":")
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return cache / "terec" / "jars" / f"{artifact}-{version}.jar"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def pinned_jars() -> list[Jar]:
    return [Jar(*line.split()) for line in Path(__file__).with_name("jars.sha256").read_text().splitlines()]


def classpath() -> str:
    jars = pinned_jars()
    if missing := [jar for jar in jars if not jar.is_at(jar.path)]:
        _download_all(missing)
    return os.pathsep.join(str(jar.path) for jar in jars)


def download(jar: Jar) -> None:
    from jgo.maven import MavenContext

    # TEREC_MAVEN_REPOSITORY names a mirror; otherwise jgo uses its default, Maven Central.
    mirror = os.environ.get("TEREC_MAVEN_REPOSITORY")
    jar.path.parent.mkdir(parents=True, exist_ok=True)
    # Moved into place only when whole and verified, so Ctrl-C and a second download do no harm.
    with tempfile.TemporaryDirectory(dir=jar.path.parent) as scratch:
        maven = MavenContext(repo_cache=Path(scratch), remote_repos={"mirror": mirror} if mirror else None)
        try:
            downloaded = maven.create_dependency(jar.coordinate).artifact.resolve()
        except (OSError, RuntimeError) as error:
            raise UserError(
                f"Could not download {jar.path.name}, which the first start of the local Kafka needs: "
                "check the network, or name a Maven mirror in TEREC_MAVEN_REPOSITORY."
            ) from error
        if not jar.is_at(downloaded):
            raise UserError(
                f"The downloaded {jar.path.name} does not have its pinned SHA-256 and was discarded: "
                "try again, and check any proxy or mirror on the way."
            )
        downloaded.replace(jar.path)


def _download_all(jars: list[Jar]) -> None:
    pool = ThreadPoolExecutor(6)
    try:
        title = "Downloading Apache Kafka (42 MB, once)"
        list(track(pool.map(download, jars), title, total=len(jars), console=Console(stderr=True)))
    finally:
        pool.shutdown(cancel_futures=True)
