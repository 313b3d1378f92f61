import os

import pytest

from streams.command_line.confirming import confirm
from streams.errors import UserError


def test_only_the_app_id_typed_at_a_terminal_confirms(monkeypatch):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        keys.write(b"y\nshop\n")
        with pytest.raises(UserError, match="nothing has been changed"):
            confirm("This deletes it", "shop")
        confirm("This deletes it", "shop")
