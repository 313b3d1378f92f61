"""The ACLs that terec needs."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from kafka import KafkaAdminClient
from kafka import errors as kafka_errors

from streams.cluster.layout import Topics
from streams.errors import UserError


class Right(NamedTuple):
    resource: Literal["topic", "group", "transactional-id"]
    name: str
    operations: tuple[str, ...]
    prefixed: bool = False

    def command(self, principal: str) -> str:
        """The arguments of Kafka's `kafka-acls.sh` that grant it."""
        operations = " ".join(f"--operation {operation}" for operation in self.operations)
        pattern = " --resource-pattern-type prefixed" if self.prefixed else ""
        return f"--add --allow-principal {principal} {operations} --{self.resource} {self.name}{pattern}"


def worker_rights(topics: Topics, sources: Sequence[str] = ()) -> list[Right]:
    """With topics made beforehand. Kafka counts Describe as part of Read and Write."""
    prefix = f"{topics.app_id}."
    return [
        Right("topic", prefix, ("Read", "Write", "DescribeConfigs"), prefixed=True),
        # Deleting records, which is how these two are trimmed, takes the same right as deleting a topic.
        Right("topic", topics.shards, ("Delete",)),
        Right("topic", topics.item_updates, ("Delete",)),
        Right("group", topics.app_id, ("Read",)),
        Right("transactional-id", prefix, ("Write",), prefixed=True),
        *(Right("topic", source, ("Read",)) for source in sources),
    ]


def creating_right(topics: Topics) -> Right:
    return Right("topic", f"{topics.app_id}.", ("Create",), prefixed=True)


def operator_rights(topics: Topics) -> list[Right]:
    """What `reset` and `restore` need beyond a worker's."""
    deletions = (Right("topic", name, ("Delete",)) for name in topics.owned)
    return [creating_right(topics), *deletions, Right("group", topics.app_id, ("Delete",))]


def granted(admin: KafkaAdminClient, names: Collection[str]) -> dict[str, set[str]]:
    """What we may do to each topic, whether or not it exists, spelled as in `Right.operations`."""
    return {
        topic["name"]: {name.title().replace("_", "") for name in topic["authorized_operations"] or ()}
        for topic in admin.describe_topics(list(names))
    }


def may_create(admin: KafkaAdminClient, name: str) -> bool:
    """By a dry run, because the right may also be held on the whole cluster."""
    [answer] = admin.create_topics([name], validate_only=True, raise_errors=False)["topics"]
    return not issubclass(kafka_errors.for_code(answer["error_code"]), kafka_errors.AuthorizationError)


def require_to_remake(admin: KafkaAdminClient, names: Collection[str]) -> None:
    for name, operations in granted(admin, names).items():
        if "Delete" not in operations or not may_create(admin, name):
            raise UserError(
                f"This login may not delete {name} and create it again, so nothing has been changed: use "
                "one with the operator's ACLs of `terec doctor --setup`."
            )
