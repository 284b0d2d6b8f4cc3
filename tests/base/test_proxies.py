"""Which requests go through a proxy. The server and the proxy are both mocks on loopback."""

import os

import pytest

from embeddings.options import Options
from embeddings.photos.storage import open_binary
from gaplens.base.proxies import exempt_loopback_endpoints, is_loopback
from tests.asking import asked
from tests.chat_server import Reply, chat_server, completion
from tests.embeddings.test_answers import numbered

REMOTE = "http://remote.invalid/v1"  # a reserved name, for which the mock proxy answers


@pytest.fixture
def server():
    with chat_server(lambda _: completion("direct")) as running:
        yield running


@pytest.fixture(params=["http_proxy", "ALL_PROXY"])
def proxy(request, monkeypatch):
    others = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
    with chat_server(lambda _: completion("proxied")) as running:
        address = running.url.removesuffix("/v1").replace("//", "//me:secret@")
        monkeypatch.setattr(os, "environ", others | {request.param: address})
        yield running


def fetched(url):
    with open_binary(url) as file:
        return file.read().decode()


def test_every_name_of_this_machine_is_loopback_and_no_other():
    own = (
        "localhost LOCALHOST. vllm.localhost 127.0.0.1 127.8.9.10 [::1] [::ffff:127.0.0.1] 0.0.0.0"
    )
    others = "localhost.example.com 127.0.0.1.example.com localhost@example.com 192.0.2.1 [broken"
    hosts = [*own.split(), *others.split()]
    assert [host for host in hosts if is_loopback(f"https://{host}:8000/v1")] == own.split()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_server_on_loopback_is_reached_directly(server, proxy, tmp_path, host):
    url = server.url.replace("127.0.0.1", host)
    result = asked(tmp_path, "openai:m", numbered(tmp_path, 1), Options(), base_url=url)
    assert result.answers == {"0": "direct"}
    assert "direct" in fetched(url)
    assert proxy.requests == []


def test_a_remote_server_is_reached_through_the_proxy(proxy, tmp_path):
    result = asked(tmp_path, "openai:m", numbered(tmp_path, 1), Options(), base_url=REMOTE)
    assert result.answers == {"0": "proxied"}
    assert "proxied" in fetched(REMOTE)


def test_each_step_of_a_redirect_is_routed_by_its_own_address(server, proxy):
    steps = {"/v1/first": REMOTE, REMOTE: f"{server.url}/last"}
    server.reply = proxy.reply = lambda request: (
        Reply("", 302, {"Location": steps[request.path]}) if request.path in steps else Reply("end")
    )
    assert fetched(f"{server.url}/first") == "end"
    assert [request.path for request in proxy.requests] == [REMOTE]
    assert [request.path for request in server.requests] == ["/v1/first", "/v1/last"]
    assert not any("proxy-authorization" in request.headers for request in server.requests)


def test_only_an_endpoint_on_loopback_joins_no_proxy(proxy):
    os.environ |= {"NO_PROXY": "example.org", "HF_ENDPOINT": "https://hub.example.com"}
    os.environ["AWS_ENDPOINT_URL"] = "http://localhost:9000"
    for _ in range(2):
        exempt_loopback_endpoints()
        assert os.environ["no_proxy"] == "example.org,localhost"
