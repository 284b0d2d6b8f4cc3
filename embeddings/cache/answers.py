"""A generative model's answers, by the photo's content and the question's words."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from embeddings.cache.shards import Shards
from embeddings.models.generative import Answerer
from embeddings.options import Options
from gaplens.base.files import read_table

_SCHEMA = pa.schema(dict.fromkeys(["content_hash", "question", "answer"], pa.string()))


class Question(NamedTuple):
    content_hash: str
    text: str


class AnswerCache(Shards):
    def __init__(self, root: Path, answerer: Answerer, options: Options) -> None:
        settings = answerer.settings
        pixels = [settings.image_size, options.decode, options.exif_orientation]
        super().__init__(
            root / "answers", [*answerer.identity(options), settings.max_tokens, *pixels]
        )
        self.known: dict[Question, str] = {}
        for path in self.paths():
            columns = read_table(path).to_pydict().values()
            for content_hash, text, answer in zip(*columns, strict=True):
                self.known.setdefault(Question(content_hash, text), answer)

    def add(self, answers: Mapping[Question, str]) -> None:
        if answers:
            self.append(
                pa.table([*zip(*answers, strict=True), [*answers.values()]], schema=_SCHEMA)
            )
            self.known.update(answers)
