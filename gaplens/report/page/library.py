"""The JavaScript that the page includes, so that it needs no other file and no network."""

import base64
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs
import vl_convert

from gaplens.base.files import write_bytes

WEB = Path(__file__).parent / "web"


def import_map() -> dict[str, dict[str, str]]:
    """An HTML import map that gives each of the page's modules as a data URL."""
    return {
        "imports": {
            path.relative_to(WEB).as_posix(): "data:text/javascript;base64,"
            + base64.b64encode(path.read_bytes()).decode()
            for path in sorted(WEB.rglob("*.js"))
        }
    }


def vega() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. Bundling takes seconds, so the result is kept
    in the user's cache folder."""
    kept = platformdirs.user_cache_path("gaplens") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    bundle = bundle.replace("</script", r"<\/script")
    with suppress(OSError):  # a container's home folder may be read-only
        write_bytes(kept, bundle.encode())
    return bundle
