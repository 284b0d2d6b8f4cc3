"""A generative model's answers, by the photo's content and the question's words."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.cache.shards import Maker, Shards
from embeddings.models.generative import Answer, Answerer
from embeddings.options import Options
from gaplens.base.files import read_table, write_table

_SCHEMA = pa.schema(
    dict.fromkeys(["content_hash", "question", "answer"], pa.string())
    | {"probabilities": pa.list_(pa.float64()), "served_by": pa.string()}
)
# A set's label is an empty shard that sorts first. It has the set's name and state.
_LABEL = "0" * 19
STARTED, FORCED, FINISHED = "started", "started by force", "finished"


class Question(NamedTuple):
    content_hash: str
    text: str


class AnswerSet(Shards):
    """The folder of a model's answers. A server has one for each revision, and one for the answers
    that were asked with no revision. That one has a generated name, which serves as its revision
    once the user sets it."""

    def __init__(self, root: Path, answerer: Answerer, options: Options) -> None:
        settings = answerer.settings
        pixels = [settings.image_size, options.decode, options.exif_orientation]
        self._recipe = [*answerer.identity(options), settings.max_tokens, *pixels]
        if settings.constrained:
            self._recipe.append("constrained")
        super().__init__(root / "answers", self._recipe)
        if settings.revision not in (None, self.name):
            self.folder = self._folder_of(settings.revision)

    @property
    def name(self) -> str | None:
        """It is None until the set is started. A set from an earlier release has no label, and
        takes its name from its first shard."""
        return next((path.stem.partition("-")[2] for path in self.paths()), None)

    @property
    def state(self) -> str | None:
        """STARTED, FORCED or FINISHED, or None while the set has no answer."""
        paths = self.paths()
        if all(path.name.startswith(_LABEL) for path in paths):
            return None
        return (
            str((pq.read_schema(paths[0]).metadata or {}).get(b"state", b"").decode()) or FINISHED
        )

    def name_of_next(self, time: int) -> str:
        return hashlib.sha256(f"{self.folder.name} {time}".encode()).hexdigest()[:8]

    def start(self, name: str, state: str) -> None:
        """Starts a new set. The earlier answers move to the folder of a revision of their name."""
        if self.state:
            self.folder.rename(self._folder_of(self.name))
        else:
            self.clear()
        _write_label(self.folder / f"{_LABEL}-{name}.parquet", state)

    def _folder_of(self, revision: str | None) -> Path:
        return Shards(self.folder.parent, [*self._recipe, "revision", revision]).folder


def finish_sets(root: Path, names: Collection[str]) -> None:
    """No run resumes a finished set. Only a model that names it as its revision reuses it."""
    for label in root.glob(f"answers/*/{_LABEL}-*.parquet"):
        if label.stem.partition("-")[2] in names:
            _write_label(label, FINISHED)


def _write_label(path: Path, state: str) -> None:
    write_table(path, _SCHEMA.with_metadata({"state": state}).empty_table())


class AnswerCache(AnswerSet):
    def __init__(self, root: Path, answerer: Answerer, options: Options) -> None:
        super().__init__(root, answerer, options)
        self.known: dict[Question, Answer] = {}
        self.precisions: dict[Question, str] = {}  # oldest first
        for path in self.paths():
            table = read_table(path)
            precision = Maker.of(table.schema).precision
            for row in table.to_pylist():
                question = Question(row["content_hash"], row["question"])
                # An earlier release kept a server's empty replies, which are failures.
                if question not in self.known and (row["answer"].strip() or not answerer.address):
                    details = row.get("probabilities"), row.get("served_by")
                    self.known[question] = Answer(row["answer"], *details)
                    self.precisions[question] = precision

    @property
    def latest_precision(self) -> str | None:
        return next(reversed(self.precisions.values()), None)

    def add(self, answers: Mapping[Question, Answer], precision: str) -> None:
        if answers:
            columns = [*zip(*answers, strict=True), *zip(*answers.values(), strict=True)]
            self.append(pa.table(columns, schema=_SCHEMA.with_metadata({"precision": precision})))
            self.known.update(answers)
            self.precisions.update(dict.fromkeys(answers, precision))
