"""The error that respell raises for anything a user can put right."""


class RespellError(Exception):
    """Bad input or an impossible setting. The message is one line that names the file and the cause."""


def require(condition: object, message: str) -> None:
    """Raise a `RespellError` unless the condition holds."""
    if not condition:
        raise RespellError(message)
