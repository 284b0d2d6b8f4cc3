"""`openai:`, models behind any server that speaks OpenAI's chat completions."""

import base64
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from embeddings.errors import RejectedError, RequestError
from embeddings.models.completions import answer_in, is_filtered
from embeddings.models.constrained import request_fields
from embeddings.models.free_text import REFUSED
from embeddings.models.generative import NO_REVISION, UNKNOWN, Answer, AnswerSettings, Ask
from embeddings.options import Options
from embeddings.photos.web import user_agent
from gaplens.base.environment import without_variables
from gaplens.base.errors import InputError, first_line, suggest
from gaplens.base.installed import require_installed
from gaplens.base.proxies import is_loopback

# Shorter keys are stand-ins such as "x", and hiding those would garble the answers.
_SHORTEST_SECRET = 6


class OpenAIAnswerer:
    path: Path | None = None

    def __init__(self, source: str, base: Path, settings: AnswerSettings) -> None:
        require_installed(source, "openai")
        local = ["processor", "dtype", "device_map"]
        settings.refuse(local, f"{source} is run by its server", "Set them on the server.")
        _check_fields(source, settings)
        self.source, self.settings, self.concurrency = source, settings, settings.concurrency
        self._model = source.partition(":")[2]
        self._url = _parse_url(source, settings.base_url)
        host = self._url.netloc.rpartition("@")[2]
        self.address: str | None = f"{self._url.scheme}://{host}{self._url.path.rstrip('/')}"
        self.revision = settings.revision or NO_REVISION

    def identity(self, options: Options) -> list[object]:
        request, omit = self.settings.request, self.settings.omit
        changes = [json.dumps([request, sorted(omit)], sort_keys=True)] if request or omit else []
        return ["openai", self._model, self.address, self._url.query, *changes]

    def precision(self, options: Options, begun: str | None) -> str:
        return UNKNOWN

    @contextmanager
    def open(self, options: Options, precision: str) -> Iterator[Ask]:
        key = self._key()
        import httpx2
        import openai

        # A client that is given its transport uses no proxy.
        direct = None
        if is_loopback(self._url.geturl()):
            direct = httpx2.HTTPTransport(limits=openai.DEFAULT_CONNECTION_LIMITS)
        # The client takes keys and headers from these, and they are not meant for every server.
        with without_variables("OPENAI_"):
            client = openai.OpenAI(
                api_key=key or "never sent",
                base_url=self._url._replace(query="", fragment="").geturl(),
                default_query=dict(parse_qsl(self._url.query)),
                default_headers={"User-Agent": user_agent()},
                timeout=openai.Timeout(self.settings.timeout, connect=10),
                max_retries=self.settings.retries,
                # A redirect would take the photos to an address that was not announced.
                http_client=openai.DefaultHttpxClient(follow_redirects=False, transport=direct),
            )
        with client:
            yield partial(self._ask, client, key)

    def _key(self) -> str | None:
        name = self.settings.api_key_env
        if not name:
            return None
        key = os.environ.get(name, "").strip()
        if not key:
            # Anything that does not look like a variable's name may be the key itself.
            shown = name if re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) else "in `api_key_env`"
            raise InputError(
                f"The environment variable {shown} is not set. Set it to the key for "
                f"{self.source}: `api_key_env` takes the variable's name, never the key."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{name} holds characters that no key has. Copy the key again.")
        return key

    def _ask(
        self, client: Any, key: str | None, jpeg: bytes, question: str, letters: str
    ) -> Answer:
        """Servers echo what they are sent, so nothing leaves here that has not been redacted."""
        try:
            answer = self._request(client, key, self._body(jpeg, question, letters), letters)
            served_by = answer.served_by and self._redacted(answer.served_by, key)
            return answer._replace(words=self._redacted(answer.words, key), served_by=served_by)
        except (InputError, RequestError) as error:
            kind, message = type(error), self._redacted(str(error), key)
        if kind is not InputError:  # the reason for a failure is published, with the report
            message = self._without_address(message)
        raise kind(message[:600])  # outside the `except`, so the original error is not chained

    def _body(self, jpeg: bytes, question: str, letters: str) -> dict[str, Any]:
        photo = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        image = {"type": "image_url", "image_url": {"url": photo}}
        asking = {"role": "user", "content": [image, {"type": "text", "text": question}]}
        fields = {"model": self._model} | _own_fields(self.settings, letters)
        fields |= self.settings.request
        fields["messages"] = [*fields.get("messages", []), asking]
        return {name: value for name, value in fields.items() if name not in self.settings.omit}

    def _request(self, client: Any, key: str | None, body: dict[str, Any], letters: str) -> Answer:
        import openai

        try:
            reply = client.post(
                "/chat/completions",
                cast_to=bytes,
                body=body,
                options={"headers": {} if key else {"Authorization": openai.omit}},
            )
        except openai.APITimeoutError as error:
            raise RequestError(f"no reply within {self.settings.timeout:g} seconds") from error
        except openai.APIConnectionError as error:
            cause = first_line(error.__cause__ or error)
            raise RequestError(f"the connection failed: {cause}") from error
        except openai.APIStatusError as error:
            if is_filtered(error.response.text):
                return Answer(REFUSED)
            raise self._status_error(error.status_code, error.response.text) from error
        return answer_in(reply.decode(errors="replace"), letters)

    def _status_error(self, status: int, body: str) -> Exception:
        said = f"HTTP {status}: {' '.join(body.split())}".removesuffix(": ")
        if status == 401:  # the body is left out, since servers quote a part of the key in it
            name = self.settings.api_key_env
            remedy = f"Check the key in {name}." if name else "Name its variable in `api_key_env`."
            return InputError(f"{self.address} wants a valid key (HTTP 401). {remedy}")
        if status in {403, 404, 405} or status < 400:
            return InputError(
                f"{self.address} will not serve {self._model!r}. Check the model's name, "
                f"`base_url` (most end in /v1) and the key's rights. It said {said}"
            )
        kind = RejectedError if status in {400, 413, 415, 422} else RequestError
        return kind(f"the server answered {said}")

    def _redacted(self, text: str, key: str | None) -> str:
        user, password = unquote(self._url.username or ""), unquote(self._url.password or "")
        secrets = [key or "", password or user, *dict(parse_qsl(self._url.query)).values()]
        secrets.append(base64.b64encode(f"{user}:{password}".encode()).decode())
        for secret in secrets:
            if len(secret) >= _SHORTEST_SECRET:
                in_json = json.dumps(secret)[1:-1]
                for form in (secret, quote(secret, safe=""), in_json, in_json.replace("/", r"\/")):
                    text = text.replace(form, "[hidden]")
        return text.encode(errors="replace").decode()  # JSON can hold half a character

    def _without_address(self, text: str) -> str:
        """Errors quote a whole URL, or only its host, or a path that may name a deployment."""
        forms = [r"https?://[^\s\"'<>]+", rf"\b{re.escape(str(self._url.hostname))}\b(:\d+)?"]
        if path := self._url.path.rstrip("/"):
            forms.append(re.escape(path))
        return re.sub("|".join(forms), "[address]", text.replace(r"\/", "/"), flags=re.IGNORECASE)


def _own_fields(settings: AnswerSettings, letters: str) -> dict[str, Any]:
    # Where a server takes only the older name, it still gets the limit.
    limit = "max_tokens" if "max_completion_tokens" in settings.omit else "max_completion_tokens"
    fields = {"temperature": 0, limit: settings.max_tokens}
    return fields | (request_fields(letters) if settings.constrained else {})


def _check_fields(source: str, settings: AnswerSettings) -> None:
    sent = ["model", "max_completion_tokens", *_own_fields(settings, ""), *settings.request]
    for name in settings.omit:
        if name not in sent:
            raise InputError(
                f"`omit` names {name!r}, which {source} is not sent. {suggest(name, sent)}"
            )
    if settings.request.get("stream") or not isinstance(settings.request.get("messages", []), list):
        raise InputError(
            f"The `request` of {source} may not set `stream`, and its `messages` must be a list "
            "of those that go before the question."
        )


def _parse_url(source: str, base_url: str | None) -> SplitResult:
    remedy = 'Set one such as `base_url = "http://127.0.0.1:8000/v1"` for the model.'
    if not base_url:
        raise InputError(f"{source} has no `base_url`, and photos go nowhere by default. {remedy}")
    try:
        url = urlsplit(base_url)
        if url.scheme in {"http", "https"} and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise InputError(f"The `base_url` of {source} is not an http or https address. {remedy}")
