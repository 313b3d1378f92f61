import pytest
from aiokafka.protocol.produce import ProduceRequest_v3, ProduceRequest_v7
from aiokafka.protocol.struct import Struct

import streams.adapter.requests  # noqa: F401


@pytest.mark.parametrize("version", [ProduceRequest_v3, ProduceRequest_v7])
@pytest.mark.parametrize("transaction", [None, "shard-0"])
def test_a_produce_request_has_the_bytes_that_aiokafka_would_give_it(version, transaction):
    topics = [("lists", [(0, bytearray(b"one")), (3, b"")]), ("rows", [])]
    request = version(transaction, -1, 30_000, topics)
    assert version.encode is not Struct.encode and request.encode() == Struct.encode(request)
