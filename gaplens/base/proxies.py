"""Keeps requests to this machine away from any proxy, which would see their photos and keys."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

# The Hugging Face and S3 clients read their server's address from these variables.
_ENDPOINTS = ["HF_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL"]


def is_loopback(url: str) -> bool:
    """Whether the URL leads to this machine. That includes 0.0.0.0, which servers often print."""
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
    """Adds local Hugging Face and S3 endpoints to `no_proxy`, the only way to tell their
    clients."""
    urls = filter(is_loopback, (os.environ.get(name, "") for name in _ENDPOINTS))
    hosts = [str(urlsplit(url).hostname) for url in urls]
    if hosts and {"http_proxy", "https_proxy", "all_proxy"} & set(map(str.lower, os.environ)):
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        if exempt != "*":
            names = dict.fromkeys([*exempt.split(","), *hosts])
            os.environ["no_proxy"] = ",".join(names).strip(",")
