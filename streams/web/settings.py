"""Where a worker listens, and the tokens that guard it."""

import re
import socket
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

EVERY_ADDRESS = ("0.0.0.0", "::")


class Tokens(NamedTuple):
    admin: str | None
    serving: str | None

    def __repr__(self) -> str:
        return "Tokens(...)"


@dataclass(frozen=True, kw_only=True)
class AccessSettings:
    """What a worker and the commands that call it agree on, so that one configuration serves both."""

    host: str = "127.0.0.1"
    """The address that the worker listens on for HTTP. Any but loopback needs an admin token."""
    port: int = 6066
    """The worker's HTTP port."""
    admin_token: str | None = field(default=None, repr=False)
    """The token that allows everything, the same on all workers. Prefer the variable to the flag."""
    admin_token_file: Path | None = None
    """A file that holds the admin token."""
    serving_token: str | None = field(default=None, repr=False)
    """A token that can only ask for lists and post events. Prefer the variable to the flag."""
    serving_token_file: Path | None = None
    """A file that holds the serving token."""

    def __post_init__(self) -> None:
        if not 0 < self.port < 65536:
            raise ValueError(f"--port must be between 1 and 65535, not {self.port}.")
        if self.tokens.admin and self.tokens.admin == self.tokens.serving:
            raise ValueError("The serving token equals the admin token; give each its own value.")

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(
            _token("admin", self.admin_token, self.admin_token_file),
            _token("serving", self.serving_token, self.serving_token_file),
        )


@dataclass(frozen=True, kw_only=True)
class WebSettings(AccessSettings):
    advertised_url: str | None = None
    """Where other workers reach this one, if not at its own address and port."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_url("--advertised-url", self.advertised_url)
        if self.tokens.admin:
            return
        way_out = "set TEREC_ADMIN_TOKEN or --admin-token-file to a secret, as from `openssl rand -hex 32`"
        if not is_loopback(self.host):
            raise ValueError(f"Listening on {self.host!r} would open users' data to the network; {way_out}.")
        if self.tokens.serving:
            raise ValueError(f"A serving token needs an admin token beside it; {way_out}.")

    @cached_property
    def url(self) -> str:
        """Where other workers reach this one."""
        if self.advertised_url:
            return self.advertised_url.rstrip("/")
        # An address, because other pods cannot look up a pod's host name.
        host = socket.gethostbyname(socket.gethostname()) if self.host in EVERY_ADDRESS else self.host
        return _url(host, self.port)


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
        return _url("localhost" if self.host in EVERY_ADDRESS else self.host, self.port)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _check_url(flag: str, url: str | None) -> None:
    if url and not (url.startswith(("http://", "https://")) and urlsplit(url).hostname):
        raise ValueError(f"{flag} must look like http://HOST:PORT, not {url!r}.")


def _token(role: str, token: str | None, file: Path | None) -> str | None:
    if file and token:
        raise ValueError(f"The {role} token is given both as a value and as a file; keep one.")
    if file:
        try:
            token = file.read_text("latin-1").strip()
        except OSError as error:
            raise ValueError(f"Cannot read --{role}-token-file {file}: {error.strerror}.") from None
    # An empty token is more likely an unset shell variable than a wish to run unguarded.
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise ValueError(f"The {role} token must be one or more ASCII characters, without spaces.")
    return token
