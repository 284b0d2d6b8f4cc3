"""What would close the gap? Each model's remedies: their outcomes, and their exported files."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.vectors.blocks import vector_table
from gaplens.analysis.collection import Collection, read_collection, read_topic_vectors
from gaplens.analysis.duplicates import read_copies
from gaplens.analysis.fitting import REMEDIES, Classifier
from gaplens.analysis.per_model import stacked
from gaplens.analysis.trial import FITS, OUTCOMES, Trial
from gaplens.base.files import write_table
from gaplens.steps.own_files import make_way, named_paths
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import Database


def remedy_tables(database: Database, audit: AuditPlan) -> dict[str, pa.Table]:
    """Also replaces the exported files."""
    make_way(audit, audit.home.remedies)
    outcomes, fits = {}, {}
    for model in audit.models_with_vectors if audit.settings.analysis.remedies else []:
        if tried := _try_all(_trial(database, audit, model), audit, model):
            outcomes[model], fits[model] = tried
    return {"remedy_outcomes": stacked(OUTCOMES, outcomes), "remedy_fits": stacked(FITS, fits)}


def _trial(database: Database, audit: AuditPlan, model: str) -> Trial:
    home = audit.home
    images = read_collection(database, home.model_file(model, "image_vectors"))
    prompts = {
        prompt: read_topic_vectors(home.model_file(model, f"prompts/{prompt}"), images.topics)
        for prompt in audit.prompts_of(model)
    }
    groups = database.sql(
        """
        select image_id, dense_rank() over (order by level) as level
        from image_groups inner join dimensions using (dimension) where is_lead
        """
    ).to_arrow_table()
    levels = groups["level"].take(pc.index_in(images.ids, groups["image_id"])).to_numpy()
    return Trial(images, prompts, levels, read_copies(home, model, images), audit.seed)


def _try_all(trial: Trial, audit: AuditPlan, model: str) -> tuple[pa.Table, pa.Table] | None:
    if len(trial.images.topics) < 2 or not trial.clusters.any():
        return None
    outcomes, fits = [trial.judge("none")[0]], [{"remedy": "none", "is_unchanged": True}]
    named = named_paths(audit)
    for remedy in REMEDIES:
        (judged, is_unchanged), fitted = trial.judge(remedy), trial.fit(remedy)
        fit = {"remedy": remedy, "is_unchanged": is_unchanged, "fitted_prompt": fitted.prompt}
        file = f"remedies/{model}/{remedy}.parquet"
        if named.isdisjoint([path := audit.home.root / file, path.resolve()]):
            audit.home.written.claim(path)
            write_table(path, _exported(trial.images, fitted))
            fit["file"] = file
        outcomes.append(judged)
        fits.append(fit)
    return pa.concat_tables(outcomes), pa.Table.from_pylist(fits, FITS)


def _exported(images: Collection, fitted: Classifier) -> pa.Table:
    table = vector_table("topic", images.topics, fitted.vectors.astype(np.float32))
    return table.append_column("bias", pa.array(np.zeros(len(table)) + fitted.biases))
