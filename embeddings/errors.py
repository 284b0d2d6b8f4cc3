"""The ways in which input goes wrong: it stops the run, or it costs one photo or one answer."""

from gaplens.base.errors import InputError

__all__ = ["InputError", "PhotoError", "RejectedError", "RequestError"]


class PhotoError(Exception):
    """A photo that cannot be used. The message is the reason for excluding it."""


class RequestError(Exception):
    """A question that got no whole answer, and may get one next time. The message is the reason."""


class RejectedError(RequestError):
    """A question turned down as malformed: the settings' fault, unless others got through."""
