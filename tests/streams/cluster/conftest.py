"""A broker with a listener for each kind of security, and Kafka's own authorizer."""

import shlex
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from kafka import admin as kafka_admin

from streams.cluster import clients
from streams.cluster.settings import ClusterSettings
from streams.local_kafka.broker import Broker
from streams.processes import free_port

PASSWORD = "s3cret-Pa55,word=x"
KEY_PASSWORD = "k3y-s3cret"


@dataclass
class Secured:
    broker: Broker
    folder: Path

    def settings(self, way, **changes):
        """How to connect in each way, under a new app id. The plain listener is the administrator's."""
        ca = {"tls_ca": self.folder / "ca.pem"}
        client = {
            "tls_cert": self.folder / "client.pem",
            "tls_key": self.folder / "client.key",
            "tls_key_password": KEY_PASSWORD,
        }
        login = {
            "sasl_mechanism": way.removesuffix("-clear"),
            "sasl_username": "app",
            "sasl_password": PASSWORD,
        }
        listener, security = {"tls": ("TLS", ca), "mutual": ("MUTUAL", ca | client)}.get(way) or (
            ("CLEAR", login) if way.endswith("-clear") else ("LOGIN", ca | login)
        )
        place = {"broker": f"127.0.0.1:{self.broker.listeners[listener][1]}", "app_id": uuid.uuid4().hex[:10]}
        return ClusterSettings(**place | security | changes)

    def admin(self):
        return clients.admin(ClusterSettings(broker=self.broker.address))

    def grant(self, arguments):
        """Does what `kafka-acls.sh` does with these arguments."""
        words = shlex.split(arguments)
        options = list(
            zip(words[words.index("--add") + 1 :: 2], words[words.index("--add") + 2 :: 2], strict=True)
        )
        given = dict(options)
        [kind] = [kind for kind in ("topic", "group", "transactional-id") if f"--{kind}" in given]
        resource = kafka_admin.ResourcePattern(
            kafka_admin.ResourceType[kind.upper().replace("-", "_")],
            given[f"--{kind}"],
            kafka_admin.ACLResourcePatternType[given.get("--resource-pattern-type", "literal").upper()],
        )
        operations = {each.name.replace("_", ""): each for each in kafka_admin.ACLOperation}
        allow = kafka_admin.ACLPermissionType.ALLOW
        acls = [
            kafka_admin.ACL(given["--allow-principal"], "*", operations[name.upper()], allow, resource)
            for option, name in options
            if option == "--operation"
        ]
        with self.admin() as admin:
            assert not admin.create_acls(acls)["failed"]


def write_certificates(folder):
    def pkcs8(issued, protection):
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, protection)

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    server = authority.issue_cert("127.0.0.1")
    (folder / "server.pem").write_bytes(
        pkcs8(server, serialization.NoEncryption()) + server.cert_chain_pems[0].bytes()
    )
    client = authority.issue_cert("app.example", common_name="app")
    client.cert_chain_pems[0].write_to_path(folder / "client.pem")
    (folder / "client.key").write_bytes(
        pkcs8(client, serialization.BestAvailableEncryption(KEY_PASSWORD.encode()))
    )
    trustme.CA().issue_cert("stranger.example").private_key_and_cert_chain_pem.write_to_path(
        folder / "stranger.pem"
    )


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    write_certificates(folder)
    kinds = {"TLS": "SSL", "MUTUAL": "SSL", "LOGIN": "SASL_SSL", "CLEAR": "SASL_PLAINTEXT"}
    modules = "org.apache.kafka.common.security"
    logins = {
        "plain": f'{modules}.plain.PlainLoginModule required user_app="{PASSWORD}";',
        "scram-sha-256": f"{modules}.scram.ScramLoginModule required;",
        "scram-sha-512": f"{modules}.scram.ScramLoginModule required;",
    }
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]*).*$/$1/",
        "sasl.enabled.mechanisms": ",".join(logins).upper(),
        **{
            f"listener.name.{at}.{way}.sasl.jaas.config": login
            for at in ("login", "clear")
            for way, login in logins.items()
        },
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    listeners = {name: (kind, free_port()) for name, kind in kinds.items()}
    with Broker(folder, properties=properties, listeners=listeners) as broker:
        secured = Secured(broker, folder)
        with secured.admin() as admin:
            for mechanism in ("SCRAM-SHA-256", "SCRAM-SHA-512"):
                admin.alter_user_scram_credentials(
                    [kafka_admin.UserScramCredentialUpsertion("app", mechanism, PASSWORD)]
                )
        yield secured
