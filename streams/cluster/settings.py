"""Which cluster to use, and how to prove who we are."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):(\d{1,5})")


@dataclass(frozen=True, kw_only=True)
class ClusterSettings:
    broker: str = "localhost:9092"
    """Kafka's address as HOST:PORT, or several separated by commas."""
    app_id: str = "terec"
    """The prefix of every topic and group. Workers with one app id share the work."""
    replication_factor: int | None = None
    """Copies of each topic that terec creates. Unless set: 3, or one per broker if there are fewer."""
    tls: bool = False
    """Connect with TLS, trusting the system's authorities. Implied by any other TLS setting."""
    tls_ca: Path | None = None
    """A PEM file of the authorities to trust instead of the system's."""
    tls_cert: Path | None = None
    """A PEM file with our certificate, for mutual TLS. It may also hold the key."""
    tls_key: Path | None = None
    """A PEM file with the private key of our certificate."""
    tls_key_password: str = field(default="", repr=False)
    """The password of that key, if it is encrypted."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    """Log in with SASL."""
    sasl_username: str = ""
    """The SASL user."""
    sasl_password: str = field(default="", repr=False)
    """The SASL user's password."""

    def __post_init__(self) -> None:
        if not all(map(_is_address, self.servers)):
            # The value is not repeated: a URL given by mistake may hold a password.
            raise ValueError("--broker must be HOST:PORT, or several separated by commas.")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}", self.app_id):
            raise ValueError("--app-id must be up to 200 letters, digits, dots, hyphens and underscores.")
        if self.replication_factor is not None and self.replication_factor < 1:
            raise ValueError("--replication-factor must be at least 1.")
        if self.tls_key and not self.tls_cert:
            raise ValueError("--tls-key needs the certificate that goes with it: add --tls-cert.")
        if self.sasl_mechanism and not (self.sasl_username and self.sasl_password):
            raise ValueError("SASL needs --sasl-username, and a password in TEREC_SASL_PASSWORD.")
        if (self.sasl_username or self.sasl_password) and not self.sasl_mechanism:
            raise ValueError("A SASL login needs --sasl-mechanism: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.")

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.broker.split(",")]

    @property
    def encrypted(self) -> bool:
        return bool(self.tls or self.tls_ca or self.tls_cert)

    @property
    def login(self) -> dict[str, str]:
        """As the Kafka clients name it. Empty without SASL."""
        if not self.sasl_mechanism:
            return {}
        return {
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }

    @property
    def security_protocol(self) -> str:
        if self.sasl_mechanism:
            return "SASL_SSL" if self.encrypted else "SASL_PLAINTEXT"
        return "SSL" if self.encrypted else "PLAINTEXT"


def _is_address(server: str) -> bool:
    address = _ADDRESS.fullmatch(server)
    return address is not None and 0 < int(address[1]) < 2**16
