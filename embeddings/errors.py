"""The errors that cost one photo or one answer. An `InputError` stops the whole run instead."""


class PhotoError(Exception):
    """A photo that cannot be used. The message is the reason for excluding it."""


class RequestError(Exception):
    """A question got no complete answer, but may get one next time. The message is the reason."""


class RejectedError(RequestError):
    """A question was rejected as malformed. Unless others got through, the settings are wrong."""
