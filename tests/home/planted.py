"""The user's own files, planted in and around a home, and a check that none has changed."""

import os
import random
from pathlib import Path

from tests.data.test_layouts import put

UNUSED = "cache/images/0123456789abcdef"
# The visible folders, and those in which earlier releases kept their working state.
FOLDERS = f""". .. report report/figures report/figures/m report/data report/data/m report/cards
parquet parquet/tables parquet/scores parquet/models/m/prompts parquet/models/gone remedies/m
remedies/gone history inputs demo demo/history build build/dbt build/dbt/models build/dbt/macros
build/dbt/models/own build/dbt/seeds build/dbt/tests build/dbt/parsed dagster dagster/shapes cache
private private/data private/figures/m
cache/images/train {UNUSED} cache/figures cache/figures/gone"""
NAMES = """notes.txt mine.parquet mine.csv mine.sql mine.yml mine.md mine.json mine.png 7.json
.draft.partial .notes.partial.txt ._000001.parquet build.duckdb.bak deep/er/photo.jpg"""
SHARD = "1700000000000000000-0123abcd.parquet"


def state(path):
    status = path.lstat()
    content = os.readlink(path) if path.is_symlink() else path.read_bytes()
    return content, status.st_ino, status.st_mtime_ns


class Planted(dict):
    """Files that are no valid SQL, YAML or Parquet, so that whatever read one would fail."""

    def __init__(self, home, seed):
        self.home, self.chance = home, random.Random(seed)
        self.outside = home.parent / "photos"
        for name in ("a.jpg", SHARD, "precision.txt", "image_vectors.parquet", "index.html"):
            self.file(self.outside / name)

    def file(self, path, content=None):
        if not os.path.lexists(path):
            garbage = b"{{ mine: [" + self.chance.randbytes(8).hex().encode()
            self[path] = state(put(path, content or garbage))

    def link(self, path, target):
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target)
            self[path] = state(path)

    def everywhere(self):
        """In the usual folders and all that there are, and beside files with a name like theirs."""
        home, chance = self.home, self.chance
        found = [Path(top, n) for top, _, names in sorted(os.walk(home)) for n in sorted(names)]
        left_out = {home / "models", home / ".gaplens"}
        found = [path for path in found if left_out.isdisjoint(path.parents)]
        # A checkpoint's files are all its own, and so is the SQL in models/.
        found = [path for path in found if path.parent != home / "tiny" and path not in self]
        folders = sorted({*(home / name for name in FOLDERS.split()), *(p.parent for p in found)})
        paths = [folder / name for folder in folders for name in chance.sample(NAMES.split(), 5)]
        paths += [p.with_stem(f"{p.stem} copy") for p in chance.sample(found, len(found) // 3)]
        for path in paths:
            if not path.match("parquet/scores/*.parquet"):  # these are refused
                self.file(path)
        for folder in chance.sample(folders, len(folders) // 2):
            target = chance.choice([self.outside, self.outside / "a.jpg", home / "nowhere"])
            self.link(folder / "link", target)
        for name in ("cache/images/fedcba9876543210", "cache/figures/x", "parquet/models/linked"):
            self.link(home / name, self.outside)
        return self

    def check(self):
        assert [p for p in self if not os.path.lexists(p) or state(p) != self[p]] == []
