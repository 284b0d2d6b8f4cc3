"""The scripts that the page carries inside itself."""

import base64
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs

from gaplens.base.files import write_bytes

WEB = Path(__file__).parent / "web"


def import_map() -> dict[str, dict[str, str]]:
    """The page's own modules, by the names under which they import each other."""
    return {
        "imports": {
            path.relative_to(WEB).as_posix(): "data:text/javascript;base64,"
            + base64.b64encode(path.read_bytes()).decode()
            for path in sorted(WEB.rglob("*.js"))
        }
    }


def vega() -> str:
    """Vega, Vega-Lite and Vega-Embed. Bundling takes seconds, so it is done once for a machine."""
    kept = platformdirs.user_cache_path("gaplens") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    import vl_convert

    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    bundle = bundle.replace("</script", r"<\/script")
    with suppress(OSError):  # a container's home folder may be read-only
        write_bytes(kept, bundle.encode())
    return bundle
