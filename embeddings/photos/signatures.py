"""Signed URLs. A signature is a secret and expires, so it must not be part of a file's name."""

import hashlib
import re
from urllib.parse import unquote

# Only a URL that a storage service or a CDN has signed has one of these.
_OF_A_SERVICE = re.compile(
    r"x-(amz|goog|oss)-signature|q-signature|(aws|oss)accesskeyid|googleaccessid|key-pair-id|sv"
)
_SECRET = re.compile(
    r".*(signature|token|secret|credential|password).*"
    r"|sig|hmac|hdnts|jwt|rlkey|auth|authorization|auth[_-]?key|api[_-]?key"
)
# These parameters come with a secret, and do not say which file is meant.
_TERMS = re.compile(
    r"exp|expires|expiry|expires[_-]?(at|in)|policy|key-pair-id|hash-algorithm|keyname|urlprefix"
    r"|x-(amz|goog)-.*|x-id|x-oss-(date|expires|additional-headers)|(aws|oss)accesskeyid"
    r"|googleaccessid|q-(ak|sign-algorithm|sign-time|key-time|header-list|url-param-list)"
    r"|s(v|s|rt|r|p|t|e|i|ip|pr|es|dd|cid|[au]oid|k(oid|tid|t|e|s|v))"  # Azure's
)
_URL = re.compile(
    r"(?P<scheme>https?://)(?P<login>[^/?#]*@)?(?P<file>[^?#]*)(\?(?P<query>[^#]*))?(?P<rest>#.*)?",
    re.IGNORECASE | re.DOTALL,
)


class SignedUrl(str):
    """Prints, compares and is stored without its signature. Only a request uses `signed`."""

    signed: str


def concealed(text: str, tells_apart: bool = False) -> str:
    """A SignedUrl, if the text is a URL with a secret in it.

    `tells_apart` leaves a hash in the secret's place, for tokens that may say which file is meant.
    """
    url = signed(text)
    if not (parts := _URL.fullmatch(url)):
        return text
    kept = pairs = parts["query"].split("&") if parts["query"] else []
    if any(_SECRET.fullmatch(_name(pair)) for pair in pairs):
        kept = [p for p in pairs if not (_SECRET.fullmatch(_name(p)) or _TERMS.fullmatch(_name(p)))]
    elif not parts["login"]:
        return text
    rest = f"#{hashlib.sha256(url.encode()).hexdigest()[:16]}" if tells_apart else parts["rest"]
    query = f"?{'&'.join(kept)}" if kept else ""
    found = SignedUrl(f"{parts['scheme']}{parts['file']}{query}{rest or ''}")
    found.signed = url
    return found


def signed(url: str) -> str:
    """The URL as it was given."""
    return url.signed if isinstance(url, SignedUrl) else url


def without_signatures(text: str) -> str:
    """Removes the signatures of any URLs in the text."""
    return re.sub(r"""(?i)https?://[^\s"]*[^\s"',.)]""", lambda url: concealed(url[0]), text)


def parameters(url: str) -> list[str]:
    """The names in a web URL's query."""
    parts = _URL.fullmatch(url)
    return list(map(_name, parts["query"].split("&"))) if parts and parts["query"] else []


def may_identify(url: SignedUrl) -> bool:
    """Whether its token may be all that names the file. A storage service's signature never is."""
    return not any(map(_OF_A_SERVICE.fullmatch, parameters(url.signed)))


def _name(pair: str) -> str:
    return unquote(pair.partition("=")[0]).lower()
