"""Whether stored state can be used by this worker, with these settings, on these topics."""

from collections.abc import Mapping

from streams.adapter.writer import Writer
from streams.cluster.layout import Topics
from streams.errors import UserError
from streams.state.format import LAYOUT_KEY, VERSION, Layout
from streams.state.log import Log
from streams.state.snapshots import Manifests, read_manifests, write_manifest


def layout_of(topics: Topics, shape: Mapping[str, float], topic_ids: Mapping[str, str]) -> Layout:
    holding_state = (topics.shards, topics.changelog, topics.item_updates, topics.snapshots)
    return Layout(VERSION, dict(shape), {topic: topic_ids[topic] for topic in holding_state})


async def open_layout(log: Log, writer: Writer, topics: Topics, wanted: Layout) -> Manifests:
    """The manifests, with a layout that fits: the stored one, or `wanted` if there is no state yet."""
    # In this order: another worker that is starting writes the layout before any row.
    changelog = await log.bounds(await log.partitions(topics.changelog))
    manifests = await read_manifests(log, topics.snapshots)
    if manifests.layout is None:
        if any(end for _, end in changelog.values()) and not manifests.fresh:
            raise lost_state(f"The topic {topics.snapshots} has been emptied, or deleted and made again")
        end = await write_manifest(writer, topics.snapshots, LAYOUT_KEY, wanted)
        manifests = await read_manifests(log, topics.snapshots, at_least=end)
    assert manifests.layout is not None
    check_layout(manifests.layout, wanted)
    if manifests.layout.version < wanted.version:
        # Before any row is written, so that a worker of the earlier release stops, and says why.
        await write_manifest(writer, topics.snapshots, LAYOUT_KEY, wanted)
    return manifests


def check_layout(stored: Layout, wanted: Layout) -> None:
    if stored.version > VERSION:
        raise UserError(
            f"The stored state has format version {stored.version} and this terec reads up to {VERSION}; "
            "run the release that wrote it, or a later one."
        )
    for name, value in stored.shape.items():
        if wanted.shape.get(name) != value:
            flag = "--" + name.replace("_", "-")
            raise UserError(
                f"The stored state was built with {flag} {value}, not {wanted.shape.get(name)}; "
                "keep that value, or start afresh under another --app-id."
            )
    for topic, topic_id in stored.topic_ids.items():
        if wanted.topic_ids.get(topic) != topic_id:
            raise lost_state(f"The topic {topic} has been deleted and made again")


def lost_state(cause: str) -> UserError:
    return UserError(
        f"{cause}, so the stored state is incomplete; `terec restore` a backup, "
        "or `terec reset` to learn again from the input that Kafka still has."
    )
