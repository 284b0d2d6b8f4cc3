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
from embeddings.models.generative import AnswerSettings, Ask, unfinished
from embeddings.models.questions import REFUSED
from embeddings.options import Options
from embeddings.photos.web import user_agent
from gaplens.base.environment import without_variables
from gaplens.base.errors import InputError, first_line

_FINISHED = {None, "stop", "eos", "eos_token", "end_turn", "stop_sequence"}
_FILTERED = {"content_filter", "content_policy_violation"}
# Shorter keys are stand-ins such as "x", and hiding those would garble the answers.
_SHORTEST_SECRET = 6


class OpenAIAnswerer:
    path: Path | None = None

    def __init__(self, source: str, base: Path, settings: AnswerSettings) -> None:
        if settings.processor:
            raise InputError(
                f"{source} is prepared by its server, so it takes no `processor` options. "
                "Set them on the server."
            )
        self.source, self.settings, self.concurrency = source, settings, settings.concurrency
        self._model = source.partition(":")[2]
        self._url = _parse_url(source, settings.base_url)
        host = self._url.netloc.rpartition("@")[2]
        # A server does not say which weights it holds: its address is all there is to record.
        self.revision = f"{self._url.scheme}://{host}{self._url.path.rstrip('/')}"
        self.address: str | None = self.revision

    def identity(self, options: Options) -> list[object]:
        return ["openai", self._model, self.address, self._url.query]

    @contextmanager
    def open(self, options: Options) -> Iterator[Ask]:
        key = self._key()
        import openai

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
                http_client=openai.DefaultHttpxClient(follow_redirects=False),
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

    def _ask(self, client: Any, key: str | None, jpeg: bytes, question: str) -> str:
        """Servers echo what they are sent, so nothing leaves here that has not been redacted."""
        try:
            return self._redacted(self._request(client, key, jpeg, question), key)
        except (InputError, RequestError) as error:
            kind, message = type(error), self._redacted(str(error), key)
        raise kind(message[:600])  # out here, it carries no trace of the error that it replaces

    def _request(self, client: Any, key: str | None, jpeg: bytes, question: str) -> str:
        import openai

        photo = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": photo}},
            {"type": "text", "text": question},
        ]
        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[{"role": "user", "content": content}],
                temperature=0,
                max_completion_tokens=self.settings.max_tokens,
                extra_headers={} if key else {"Authorization": openai.omit},
            )
        except openai.APITimeoutError as error:
            raise RequestError(f"no reply within {self.settings.timeout:g} seconds") from error
        except openai.APIConnectionError as error:
            cause = first_line(error.__cause__ or error)
            raise RequestError(f"the connection failed: {cause}") from error
        except openai.APIStatusError as error:
            if error.code in _FILTERED:
                return REFUSED
            raise self._status_error(error.status_code, error.response.text) from error
        return self._answer_in(response.http_response.text)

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

    def _answer_in(self, body: str) -> str:
        try:
            choice = json.loads(body)["choices"][0]
            ending, message = choice.get("finish_reason"), choice.get("message") or {}
            words, refusal = message.get("content"), message.get("refusal")
            is_refused = refusal or ending in _FILTERED
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            shown = " ".join(body.split())
            raise RequestError(f"the reply is not a whole chat completion: {shown}") from error
        if is_refused:
            return f"{REFUSED} {refusal or words or ''}".strip()
        if ending == "length":
            raise unfinished(self.settings.max_tokens)
        if ending not in _FINISHED or not isinstance(words, str):
            raise RequestError(f"the reply holds no finished answer (finish_reason: {ending})")
        return words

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
