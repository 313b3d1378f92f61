"""The error that the command line shows without a traceback."""


class UserError(Exception):
    """Something the user can put right. The message is one sentence: the cause and the way out."""


class UsageError(UserError):
    """The command never started, because of how it was written."""
