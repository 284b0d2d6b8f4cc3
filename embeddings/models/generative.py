"""The interface that a family of generative models implements."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from embeddings.errors import RequestError
from embeddings.models.free_text import CUT_OFF
from embeddings.options import Options
from gaplens.base.errors import InputError


class Answer(NamedTuple):
    words: str
    probabilities: list[float] | None = None  # of each option, in order
    served_by: str | None = None  # how a server described its model


class BlankError(RequestError):
    """A server says that its model finished, but the reply has no words."""


# From a JPEG, a question and the letters that the answer is constrained to (none for free text),
# to the model's answer. Raises RequestError where there is none.
Ask = Callable[[bytes, str, str], Answer]


@dataclass(frozen=True)
class AnswerSettings:
    constrained: bool = False
    max_tokens: int = 512
    image_size: int = 1024
    # For a model that runs here.
    processor: Mapping[str, Any] = field(default_factory=dict)
    dtype: str | None = None
    device_map: str | Mapping[str, int | str] | None = None
    allow_pickle: bool = False
    trust_remote_code: bool = False
    # For a served one.
    base_url: str | None = None
    api_key_env: str | None = None
    request: Mapping[str, Any] = field(default_factory=dict)
    omit: Sequence[str] = ()
    concurrency: int = 4
    timeout: float = 120
    retries: int = 3
    revision: str | None = None
    spot_checks: int = 16

    def refuse(self, names: Sequence[str], reason: str, remedy: str) -> None:
        """Refuses the settings of another family of models, which would be ignored."""
        if given := [f"`{name}`" for name in names if getattr(self, name)]:
            raise InputError(f"{reason}, so it takes no {' or '.join(given)}. {remedy}")


class Answerer(Protocol):
    """A model that answers questions about photos. Making one loads nothing and sends nothing."""

    source: str
    revision: str
    settings: AnswerSettings
    address: str | None  # where the photos go, without credentials; None if they stay here
    concurrency: int
    path: Path | None  # its files, if it runs here

    def identity(self, options: Options) -> list[object]:
        """All that affects the answers, apart from the settings that every family has."""

    def precision(self, options: Options, begun: str | None) -> str:
        """The precision to run in, given that of the cached answers. It may be UNKNOWN."""

    def open(self, options: Options, precision: str) -> AbstractContextManager[Ask]: ...


NO_REVISION = "(none)"
UNKNOWN = "unknown"  # the precision of a server, and of answers that an earlier release cached


def unfinished(words: str) -> Answer:
    """An answer that reached `max_tokens`, marked so that it is never read as an option."""
    return Answer(f"{CUT_OFF} {words}".strip())
