"""A generative model's answers, by the photo's content and the question's words."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from embeddings.cache.shards import Maker, Shards
from embeddings.models.generative import Answer, Answerer
from embeddings.options import Options
from gaplens.base.files import read_table

_SCHEMA = pa.schema(
    dict.fromkeys(["content_hash", "question", "answer"], pa.string())
    | {"probabilities": pa.list_(pa.float64())}
)


class Question(NamedTuple):
    content_hash: str
    text: str


class AnswerCache(Shards):
    def __init__(self, root: Path, answerer: Answerer, options: Options) -> None:
        settings = answerer.settings
        pixels = [settings.image_size, options.decode, options.exif_orientation]
        recipe = [*answerer.identity(options), settings.max_tokens, *pixels]
        super().__init__(root / "answers", recipe + ["constrained"] * settings.constrained)
        self.known: dict[Question, Answer] = {}
        self.precisions: dict[Question, str] = {}  # oldest first
        for path in self.paths():
            table = read_table(path)
            precision = Maker.of(table.schema).precision
            for row in table.to_pylist():
                question = Question(row["content_hash"], row["question"])
                # An earlier release kept a server's empty replies, which are failures.
                if question not in self.known and (row["answer"].strip() or not answerer.address):
                    self.known[question] = Answer(row["answer"], row.get("probabilities"))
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
