"""Files on web servers. requests does the retrying, and heeds Retry-After and proxy variables."""

import io
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import metadata
from typing import IO, Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from embeddings.photos.signatures import signed, without_signatures
from gaplens.base.errors import first_line
from gaplens.base.proxies import is_loopback

TIMEOUT_SECONDS = 60
RETRY = Retry(
    total=4,
    backoff_factor=0.5,
    status_forcelist=[408, 429, 500, 502, 503, 504],
    retry_after_max=120,
    raise_on_status=False,  # the last reply has the reason
)
_PLAIN = {"Accept-Encoding": "identity"}  # sizes and ranges must be those of the file itself
_ERRORS = {403: PermissionError, 404: FileNotFoundError, 410: FileNotFoundError}
_threads = threading.local()


class StatusError(OSError):
    """A reply that is not the file."""


def user_agent() -> str:
    """Some hosts, such as Wikimedia's, refuse a library's default."""
    return f"gaplens/{metadata.version('gaplens')} (audits of vision models)"


def root_reason(error: BaseException) -> str:
    """HTTP clients wrap the cause in several layers, each of which repeats the URL."""
    while type(error).__module__.startswith(("requests", "urllib3")) and (
        cause := error.__cause__ or error.__context__
    ):
        error = cause
    return first_line(error)


def version(url: str) -> tuple[int, list[str]]:
    """Returns the size, or 0 if it is not stated, and the headers that identify the version."""
    reply = _request("HEAD", url, _PLAIN)
    # A signed link is good for GET alone, and some servers know no HEAD.
    if not reply.ok and reply.status_code not in RETRY.status_forcelist:
        reply = _get(url, _PLAIN)
    with _checked(reply):
        marks = [reply.headers[name] for name in ("ETag", "Last-Modified") if name in reply.headers]
        return int(reply.headers.get("Content-Length", 0)), marks


@contextmanager
def streamed(url: str, is_packed: bool) -> Iterator[IO[bytes]]:
    """Reading raises if the reply breaks off.

    A compressed file stays compressed, even if the server declares that as the reply's encoding.
    """
    with _get(url, _PLAIN if is_packed else None) as reply:
        reply.raw.decode_content, reply.raw.auto_close = not is_packed, False
        yield io.BufferedReader(reply.raw)


@contextmanager
def seekable(url: str, read_ahead: int) -> Iterator[IO[bytes]]:
    """Reads by range requests, or from a temporary copy if the server sends only whole files."""
    with ExitStack() as stack:
        with _get(url, _PLAIN | {"Range": "bytes=0-0"}) as reply:
            if reply.status_code == requests.codes.partial_content:
                size = int(reply.headers["Content-Range"].rpartition("/")[2])
                file: IO[bytes] = io.BufferedReader(_Ranges(url, size), read_ahead)
            else:
                file = stack.enter_context(tempfile.TemporaryFile())
                file.writelines(reply.iter_content(2**20))
                file.seek(0)
        yield file


class _Ranges(io.RawIOBase):
    def __init__(self, url: str, size: int) -> None:
        self._url, self._size, self._position = url, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + [0, self._position, self._size][whence]
        return self._position

    def readall(self) -> bytes:
        return self._take(self._size)

    def readinto(self, buffer: Any) -> int:
        content = self._take(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def _take(self, count: int) -> bytes:
        start, end = self._position, min(self._position + count, self._size)
        if start >= end:
            return b""
        with _get(self._url, _PLAIN | {"Range": f"bytes={start}-{end - 1}"}) as reply:
            if not reply.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                raise StatusError("the server sent another part of the file than was asked for")
            self._position += len(reply.content)
            return reply.content


def _get(url: str, headers: Mapping[str, str] | None = None) -> requests.Response:
    return _checked(_request("GET", url, headers))


def _request(method: str, url: str, headers: Mapping[str, str] | None) -> requests.Response:
    try:
        return _session().request(
            method, signed(url), headers=headers, stream=method == "GET", timeout=TIMEOUT_SECONDS
        )
    except requests.RequestException as error:
        reason = without_signatures(root_reason(error))
    raise ConnectionError(reason)  # outside the `except`, so no chained error shows the URL


def _checked(reply: requests.Response) -> requests.Response:
    if reply.ok:
        return reply
    reply.close()
    kind = _ERRORS.get(reply.status_code, StatusError)
    raise kind(f"the server answered {reply.status_code} {reply.reason}")


class _Adapter(HTTPAdapter):
    """It sends each request of a chain of redirects, so each is routed by its own address."""

    def send(self, request: Any, *arguments: Any, **options: Any) -> requests.Response:
        if is_loopback(request.url):
            request.headers.pop("Proxy-Authorization", None)
            options["proxies"] = {}
        return super().send(request, *arguments, **options)


def _session() -> requests.Session:
    if not hasattr(_threads, "session"):
        _threads.session = requests.Session()
        _threads.session.headers["User-Agent"] = user_agent()
        for scheme in ("http://", "https://"):
            _threads.session.mount(scheme, _Adapter(max_retries=RETRY))
    return _threads.session
