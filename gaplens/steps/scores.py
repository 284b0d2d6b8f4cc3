"""The full matrix of scores, for each model that has vectors."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from embeddings.vectors.blocks import Block, read_blocks, read_vectors
from embeddings.vectors.scores import SCHEMA, write_scores
from gaplens.base.files import write_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import admitted_ids


def write_score_matrix(audit: AuditPlan) -> list[Path]:
    home, admitted = audit.home, admitted_ids(audit) if audit.models_with_vectors else set()
    home.written.delete(home.written.under(home.parquet / "scores"))

    def images(model: str) -> Iterator[Block]:
        for ids, vectors in read_blocks(home.model_file(model, "image_vectors")):
            is_admitted = [image_id in admitted for image_id in ids]
            yield list(compress(ids, is_admitted)), vectors[is_admitted]

    paths = []
    for model in audit.models_with_vectors:
        for prompt in audit.prompts_of(model):
            by_topic = read_vectors(home.model_file(model, f"prompts/{prompt}"))
            topics = [topic for topic in audit.catalog.topics if topic in by_topic]
            vectors = np.stack([by_topic[topic] for topic in topics])
            paths.append(home.source(f"scores/{model}+{prompt}"))
            home.written.claim(paths[-1])
            write_scores(paths[-1], model, prompt, images(model), topics, vectors)
    if not paths:  # dbt's pattern must match a file
        paths.append(home.source("scores/none"))
        home.written.claim(paths[0])
        write_table(paths[0], SCHEMA.empty_table())
    return paths
