"""How long the user waits: the demo, a rerun with nothing changed, and the light commands."""

import statistics
import sys
import tempfile

from benchmarks.timing import GAPLENS, seconds
from embeddings.models.checkpoints import DEFAULT_SOURCE, resolve
from gaplens.config import Analysis


def main():
    for source in (DEFAULT_SOURCE, Analysis().topic_model):
        resolve(source)  # downloads are not timed
    with tempfile.TemporaryDirectory() as home:
        first, again = (seconds(GAPLENS, "demo", "--force", "--home", home) for _ in range(2))
        print(f"demo: {first:.0f} s; forced again: {again:.0f} s, {again / first:.2f} of the first")
        commands = {
            "import duckdb": [sys.executable, "-c", "import duckdb"],
            "gaplens --help": [GAPLENS, "--help"],
            "the demo, unchanged": [GAPLENS, "demo", "--home", home],
            "gaplens sql": [GAPLENS, "sql", "from recall_by_quartile", "--home", home],
        }
        rounds = [[seconds(*command) for command in commands.values()] for _ in range(15)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name}: {median:.3f} s, {median / medians[0]:.1f} times")


if __name__ == "__main__":
    main()
