"""The topic vectors of each model that has them, and their cosines with its image vectors."""

from collections.abc import Collection, Iterable, Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from embeddings.vectors.blocks import Block, read_blocks, read_vectors, write_blocks
from embeddings.vectors.scores import SCHEMA, write_scores
from gaplens.base.files import write_table
from gaplens.home import Home
from gaplens.models.job import Job


def write_text_vectors(job: Job) -> list[Path]:
    """Writes one file for each prompt, and returns their paths."""
    found = {
        job.file(f"prompts/{prompt}"): job.model.topic_vectors(job, prompt)
        for prompt in job.model.prompt_names(job)
    }
    for path, blocks in found.items():
        write_blocks(path, "topic", blocks)
    return list(found)


def write_score_matrix(home: Home, jobs: Iterable[Job], admitted: Collection[str]) -> list[Path]:
    """Writes the cosine of each admitted image with each topic, in one file for each model and
    prompt. Returns their paths."""
    home.written.delete(home.written.under(home.scores))

    def images(job: Job) -> Iterator[Block]:
        for ids, vectors in read_blocks(job.file("image_vectors")):
            is_admitted = [image_id in admitted for image_id in ids]
            yield list(compress(ids, is_admitted)), vectors[is_admitted]

    paths = []
    for job in jobs:
        for prompt in job.model.prompt_names(job):
            by_topic = read_vectors(job.file(f"prompts/{prompt}"))
            topics = [topic for topic in job.catalog.topics if topic in by_topic]
            vectors = np.stack([by_topic[topic] for topic in topics])
            paths.append(home.scores / f"{job.name}+{prompt}.parquet")
            home.written.claim(paths[-1])
            write_scores(paths[-1], job.name, prompt, images(job), topics, vectors)
    if not paths:  # dbt's pattern must match at least one file
        paths.append(home.scores / "none.parquet")
        home.written.claim(paths[0])
        write_table(paths[0], SCHEMA.empty_table())
    return paths
