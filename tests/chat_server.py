"""A chat-completions server on loopback, whose replies a test decides.

with chat_server(lambda request: "A") as server:
    ...  # base_url=server.url, and afterwards server.requests
"""

import base64
import io
import json
import math
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


@dataclass
class Request:
    path: str
    headers: dict  # with names in lower case
    body: dict

    @property
    def question(self):
        return self._part("text")

    @property
    def jpeg(self):
        return base64.b64decode(self._part("image_url")["url"].partition(",")[2])

    @property
    def image(self):
        return Image.open(io.BytesIO(self.jpeg))

    def _part(self, kind):
        message = self.body["messages"][-1]
        return next(part[kind] for part in message["content"] if part["type"] == kind)


@dataclass
class Reply:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    is_cut_off: bool = False  # the connection closes halfway through the body
    is_withheld: bool = False  # nothing is sent until the server stops


@dataclass
class Server:
    url: str
    reply: object  # a test may replace it between runs
    requests: list = field(default_factory=list)
    most_at_once: int = 0


def completion(content, finish_reason="stop", logprobs=None, **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": logprobs}
    return Reply(json.dumps({"id": "1", "object": "chat.completion", "choices": [choice]}))


def choice(chances):
    """A reply to a JSON enum. `chances` has the tokens that might have stood for its letter."""
    letter = max(chances, key=chances.get)
    others = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    tokens = [
        {"token": token, "top_logprobs": others if token == letter else []}
        for token in ['{"', "answer", '":"', letter, '"}']
    ]
    return completion("".join(each["token"] for each in tokens), logprobs={"content": tokens})


def error(status, message="no", code=None, **details):
    """It asks the client to try again at once, which keeps tests quick."""
    body = json.dumps({"error": {"message": message, "code": code, **details}})
    return Reply(body, status, {"retry-after-ms": "1"})


@contextmanager
def chat_server(reply):
    """`reply` takes a Request, and returns the answer's words or a Reply."""
    lock, stopping, busy = threading.Lock(), threading.Event(), set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
            with lock:
                server.requests.append(request)
                busy.add(self)
                server.most_at_once = max(server.most_at_once, len(busy))
            outcome = server.reply(request)
            with lock:
                busy.remove(self)
            with suppress(ConnectionError):  # the client may have given up
                self.send(completion(outcome) if isinstance(outcome, str) else outcome)

        def do_GET(self):
            request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, {})
            server.requests.append(request)
            self.send(server.reply(request))

        def send(self, outcome):
            if outcome.is_withheld:
                stopping.wait()
                return
            content = outcome.body.encode()
            self.send_response(outcome.status)
            headers = {"Content-Type": "application/json", "Content-Length": len(content)}
            for name, value in (headers | outcome.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if outcome.is_cut_off else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        server = Server(f"http://127.0.0.1:{http.server_port}/v1", reply)
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            stopping.set()
            http.shutdown()
