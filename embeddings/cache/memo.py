"""Small results that are slow to compute from a mask's file, by a key that names their inputs."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from tqdm import tqdm

from embeddings.cache.shards import Shards
from embeddings.options import usable_cores
from gaplens.base.files import read_table

Item = TypeVar("Item")
_SAVE_EVERY_SECONDS = 30
_MOST_WORKERS = 8  # each holds a few masks, which may be whole scans
_QUEUED = 1024  # the items that are handed to the workers at a time


class Memo(Shards):
    """The values are anything that JSON can hold."""

    def __init__(self, root: Path, recipe: Sequence[object]) -> None:
        super().__init__(root / "masks", recipe)
        self.computed = 0  # how many values the cache has lacked

    def values(
        self, items: Mapping[str, Item], compute: Callable[[Item], Any], workers: int | None = None
    ) -> dict[str, Any]:
        """The value for each key of `items`. Threads compute those that the cache lacks."""
        found: dict[str, Any] = {}
        for path in self.paths():
            pairs = zip(*read_table(path).to_pydict().values(), strict=True)
            found |= {key: json.loads(text) for key, text in pairs if key in items}
        if waiting := [key for key in items if key not in found]:
            found |= self._fill(waiting, lambda key: compute(items[key]), workers)
        return found

    def _fill(
        self, keys: list[str], compute: Callable[[str], Any], workers: int | None
    ) -> dict[str, Any]:
        found, unsaved, saved_at = {}, dict[str, str](), time.monotonic()
        pool = ThreadPoolExecutor(workers or min(usable_cores(), _MOST_WORKERS))
        try:
            with tqdm(total=len(keys), desc="  masks", unit="mask", mininterval=1, delay=3) as bar:
                for start in range(0, len(keys), _QUEUED):
                    queued = keys[start : start + _QUEUED]
                    for key, value in zip(queued, pool.map(compute, queued), strict=True):
                        unsaved[key] = json.dumps(value)
                        found[key] = json.loads(unsaved[key])  # as a later run will read it
                        bar.update()
                        if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                            self._save(unsaved)
                            unsaved, saved_at = {}, time.monotonic()
        finally:  # an error, or Ctrl-C, keeps what is finished
            pool.shutdown(cancel_futures=True)
            self._save(unsaved)
        return found

    def _save(self, texts: Mapping[str, str]) -> None:
        if texts:
            self.append(pa.table({"key": [*texts], "value": [*texts.values()]}))
            self.computed += len(texts)
