"""Where a worker listens, and the tokens that guard it."""

import re
import socket
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from streams.errors import UserError

FIRST_PORT = 6066
EVERY_ADDRESS = {"": socket.AF_INET, "0.0.0.0": socket.AF_INET, "::": socket.AF_INET6}


@dataclass(frozen=True, kw_only=True)
class AccessSettings:
    """What a worker and the commands that call it agree on, so that one configuration serves both."""

    host: str = "127.0.0.1"
    """The address that the worker listens on for HTTP. Any but loopback needs an admin token."""
    port: int | None = None
    """The worker's HTTP port. Without it, 6066; a worker that finds that busy takes the next free one."""
    admin_token: str | None = field(default=None, repr=False)
    """The token that allows everything, the same on all workers."""
    serving_token: str | None = field(default=None, repr=False)
    """A token that can only ask for lists and post events."""

    def __post_init__(self) -> None:
        if self.port is not None and not 0 < self.port < 65536:
            raise ValueError(f"--port must be between 1 and 65535, not {self.port}.")
        _check_token("TEREC_ADMIN_TOKEN", self.admin_token)
        _check_token("TEREC_SERVING_TOKEN", self.serving_token)
        if self.admin_token and self.admin_token == self.serving_token:
            raise ValueError("The serving token equals the admin token; give each its own value.")


@dataclass(frozen=True, kw_only=True)
class WebSettings(AccessSettings):
    advertised_url: str | None = None
    """Where other workers reach this one, if not at its own address and port."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_url("--advertised-url", self.advertised_url)
        if self.admin_token:
            return
        way_out = "set TEREC_ADMIN_TOKEN (or TEREC_ADMIN_TOKEN_FILE) to a long random secret"
        if not is_loopback(self.host):
            raise ValueError(f"Listening on {self.host!r} would open users' data to the network; {way_out}.")
        if self.serving_token:
            raise ValueError(f"A serving token needs an admin token beside it; {way_out}.")

    def url_at(self, port: int) -> str:
        """Where other workers reach this one, once it listens on `port`."""
        if self.advertised_url:
            return self.advertised_url.rstrip("/")
        return _url(_own_address(EVERY_ADDRESS[self.host]) if self.host in EVERY_ADDRESS else self.host, port)


@dataclass(frozen=True, kw_only=True)
class ClientSettings(AccessSettings):
    url: str | None = None
    """The worker to ask, if not the one at --host and --port. Any worker answers for all."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_url("--url", self.url)

    @property
    def worker_url(self) -> str:
        if self.url:
            return self.url.rstrip("/")
        return _url("localhost" if self.host in EVERY_ADDRESS else self.host, self.port or FIRST_PORT)


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _own_address(family: socket.AddressFamily) -> str:
    """An address and not the host's name, because other pods cannot look up a pod's name."""
    name = socket.gethostname()
    try:
        return str(socket.getaddrinfo(name, None, family)[0][4][0])
    except socket.gaierror:
        raise UserError(f"This machine's name, {name}, has no address; set --advertised-url.") from None


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _check_url(flag: str, url: str | None) -> None:
    if url and not (url.startswith(("http://", "https://")) and urlsplit(url).hostname):
        raise ValueError(f"{flag} must look like http://HOST:PORT, not {url!r}.")


def _check_token(variable: str, token: str | None) -> None:
    # An empty token is more likely an unset shell variable than a wish to run unguarded.
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise ValueError(f"{variable} must be one or more ASCII characters, without spaces.")
