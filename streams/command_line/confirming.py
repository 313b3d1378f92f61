"""Asking before something is destroyed."""

import sys
from typing import Annotated

from cyclopts import Parameter

from streams.errors import UserError

Yes = Annotated[bool, Parameter(allow_config=False)]
"""Only a flag can give it, so that no variable or file left lying about answers for the user."""


def confirm(consequence: str, app_id: str) -> None:
    if not sys.stdin.isatty():
        raise UserError(f"{consequence}: confirm it with --yes.")
    print(f"{consequence}.\nType the app id to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip() != app_id:
        raise UserError(f"That is not {app_id}, so nothing has been changed.")
