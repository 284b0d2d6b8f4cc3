"""Trying each remedy on each model, and exporting the fitted remedies."""

from collections.abc import Iterable, Set
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.vectors.blocks import vector_table
from gaplens.analysis.collection import read_collection, read_topic_vectors
from gaplens.analysis.duplicates import read_copies
from gaplens.analysis.fitting import REMEDIES
from gaplens.analysis.per_model import stacked
from gaplens.analysis.trial import FITS, OUTCOMES, Trial
from gaplens.base.files import write_table
from gaplens.models.job import Job
from gaplens.warehouse import Database


def remedy_tables(
    database: Database, jobs: Iterable[Job], seed: int, inputs: Set[Path]
) -> dict[str, pa.Table]:
    """Also exports each fitted remedy to remedies/, unless its file is one of the `inputs`."""
    outcomes, fits = {}, {}
    for job in jobs:
        if tried := _try_all(_trial(database, job, seed), job, inputs):
            outcomes[job.name], fits[job.name] = tried
    return {"remedy_outcomes": stacked(OUTCOMES, outcomes), "remedy_fits": stacked(FITS, fits)}


def _trial(database: Database, job: Job, seed: int) -> Trial:
    images = read_collection(database, job.file("image_vectors"))
    prompts = {
        prompt: read_topic_vectors(job.file(f"prompts/{prompt}"), images.topics)
        for prompt in job.model.prompt_names(job)
    }
    groups = database.sql(
        """
        select image_id, dense_rank() over (order by level) as level, sample_weight
        from image_groups inner join dimensions using (dimension)
        inner join int_images using (image_id) where is_lead
        """
    ).to_arrow_table()
    groups = groups.take(pc.index_in(images.ids, groups["image_id"]))
    levels, weights = (groups[name].to_numpy() for name in ("level", "sample_weight"))
    return Trial(images, prompts, levels, read_copies(job.home, job.name, images), seed, weights)


def _try_all(trial: Trial, job: Job, inputs: Set[Path]) -> tuple[pa.Table, pa.Table] | None:
    """The outcomes and the fits, or None if there are too few topics or clusters to try any."""
    if len(trial.images.topics) < 2 or not trial.clusters.any():
        return None
    outcomes, fits = [trial.judge("none")[0]], [{"remedy": "none", "is_unchanged": True}]
    for remedy in REMEDIES:
        (judged, is_unchanged), fitted = trial.judge(remedy), trial.fit(remedy)
        fit = {"remedy": remedy, "is_unchanged": is_unchanged, "fitted_prompt": fitted.prompt}
        file = f"remedies/{job.name}/{remedy}.parquet"
        if inputs.isdisjoint([path := job.home.root / file, path.resolve()]):
            job.home.written.claim(path)
            table = vector_table("topic", trial.images.topics, fitted.vectors.astype(np.float32))
            biases = pa.array(np.zeros(len(table)) + fitted.biases)
            write_table(path, table.append_column("bias", biases))
            fit["file"] = file
        outcomes.append(judged)
        fits.append(fit)
    return pa.concat_tables(outcomes), pa.Table.from_pylist(fits, FITS)
