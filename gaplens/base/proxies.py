"""Requests to this machine never go through a proxy, which would see their photos and keys."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

# The Hugging Face and S3 clients read their server's address from these variables.
_ENDPOINTS = ["HF_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL"]


def is_loopback(url: str) -> bool:
    """0.0.0.0 counts too: servers print it as their address, and it leads to this machine."""
    try:
        host = (urlsplit(url).hostname or "").removesuffix(".")
        if host.rpartition(".")[2] == "localhost":
            return True
        address = ip_address(host)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def exempt_loopback_endpoints() -> None:
    """Libraries that make their own HTTP clients can only be told through `no_proxy`."""
    urls = filter(is_loopback, (os.environ.get(name, "") for name in _ENDPOINTS))
    hosts = [str(urlsplit(url).hostname) for url in urls]
    if hosts and {"http_proxy", "https_proxy", "all_proxy"} & set(map(str.lower, os.environ)):
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        if exempt != "*":
            os.environ["no_proxy"] = ",".join(dict.fromkeys([*exempt.split(","), *hosts])).strip(
                ","
            )
