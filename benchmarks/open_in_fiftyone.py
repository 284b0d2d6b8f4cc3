"""Runs the lines of docs/slices.md that open failed photos in FiftyOne, and checks the app."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MANUAL = Path(__file__).parents[1] / "docs" / "slices.md"
# In place of waiting for the user to close the app.
_CHECK = """
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

def check(session):
    paths = session.dataset.values("filepath")
    assert paths, "the query found no photo"
    for path in paths:
        with urlopen(f"{session.url.rstrip('/')}/media?{urlencode({'filepath': path})}") as served:
            assert served.read() == Path(path).read_bytes(), path
    print(f"FiftyOne {fo.__version__} serves {len(paths)} failed photos")
    session.close()

import fiftyone
fiftyone.Session.wait = check
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="an audit whose ids are paths")
    parser.add_argument("photos", type=Path, help="the folder that those start from")
    parser.add_argument("--python", default=sys.executable, help="one with fiftyone and duckdb")
    arguments = parser.parse_args()
    [lines] = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    quiet = os.environ | {"FIFTYONE_DO_NOT_TRACK": "true", "BROWSER": "true"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "faces").symlink_to(arguments.home.resolve())
        Path(folder, "photos").symlink_to(arguments.photos.resolve())
        subprocess.run([arguments.python, "-c", _CHECK + lines], cwd=folder, env=quiet, check=True)


if __name__ == "__main__":
    main()
