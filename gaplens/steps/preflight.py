"""All that can be found wrong before slow work starts."""

import os

from embeddings.photos.files import MISSING, stamp_photos
from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.base.errors import InputError, section_of, suggest
from gaplens.data.files import expand
from gaplens.data.names import clean_topic
from gaplens.models.shared.prompts import prompt_texts
from gaplens.steps.own_files import check_inputs_are_safe
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import require_few_faults
from gaplens.steps.results import MATCHES, OUTCOMES, models_yielding
from gaplens.steps.sources import evaluated_topics, positive_label
from gaplens.steps.unnamed import require_few_unnamed
from gaplens.warehouse.dbt_project import read_seed
from gaplens.warehouse.own.files import own_files


def check_names(audit: AuditPlan) -> None:
    """Finds every input file and every model, downloading those that are not cached."""
    audit.settings.check_size()
    _check_task(audit)
    dataset = audit.settings.dataset
    paths = [*dataset.catalog, *filter(None, [dataset.exclude])]
    for model in audit.settings.models.values():
        paths += [*model.files, *model.side_files]
    for location in (each for path in paths for each in expand(audit.locate(path))):
        if "://" not in location and not os.path.exists(location):
            raise InputError(f"There is no file at {location}. Correct its path.")
    _ = audit.loadable


def check_dataset(audit: AuditPlan) -> None:
    check_inputs_are_safe(audit)
    require_few_faults(audit, {})
    if not evaluated_topics(audit):
        raise InputError(
            "No image has a topic that is not subjective. Fill in the topics column, or set "
            "`subjective_topics = false` under [dataset]."
        )
    require_few_unnamed(audit)
    if audit.needs_photos or audit.catalog.grouping.measures:
        _check_image_root(audit)
    _check_metrics(audit)
    _check_dimension(audit)
    positive_label(audit)
    vocabulary(audit)
    for prompt in audit.settings.prompts:
        prompt_texts(audit, prompt)
    chosen, entries = audit.settings.report, audit.catalog.entries
    for setting, names, known in [
        ("topics", chosen.topics, {*audit.catalog.topics, *(t for e in entries for t in e.topics)}),
        ("countries", chosen.countries, {entry.country or "" for entry in entries}),
    ]:
        for name in names:
            if clean_topic(name) not in map(clean_topic, known):
                raise InputError(
                    f"[report] {setting}: the catalog has no {name!r}. {suggest(name, known)}"
                )


def _check_task(audit: AuditPlan) -> None:
    for name, model in audit.settings.models.items():
        if audit.settings.dataset.task != "detection":
            if model.yields is MATCHES:
                raise InputError(
                    f"{section_of(name)} finds objects. Give a COCO file as the catalog."
                )
        elif not (model.runs or {MATCHES, OUTCOMES}.intersection(model.tables)):
            raise InputError(
                f"{section_of(name)} is of the kind {model.kind}, which finds no objects. Give a "
                "detector: --model detections:results.json, or hf:facebook/detr-resnet-50."
            )
        suits_any = model.runs or model.yields is OUTCOMES
        if model.judges_pairs != (audit.settings.dataset.task == "verification") and not suits_any:
            raise InputError(
                f"{section_of(name)} is of the kind {model.kind}, which does not suit the task "
                f'{audit.settings.dataset.task}. Pairs of photos need `task = "verification"` '
                "under [dataset], and models that are `distances` or `similarities`."
            )
        if audit.is_multi_label and model.gives_one_label:
            raise InputError(
                f"{section_of(name)} is of the kind {model.kind}, which gives one label for each "
                "image, but a multi-label audit asks yes or no of every label. Give the model as "
                "`probabilities`, with a column for each label: zeros and ones will do."
            )


def _check_metrics(audit: AuditPlan) -> None:
    # What the user's own SQL yields is known only once it has run; a note then tells of a slip.
    if own_files(audit.home):
        return
    ranking, seed = audit.settings.analysis.metric, read_seed("metrics")
    known = {row["metric"] for row in seed}
    if {*audit.settings.metrics, *filter(None, [ranking])} - known:
        for name, model in models_yielding(audit, OUTCOMES).items():
            known.update(row["metric"] for row in model.read(audit, name)[0])
    for name in audit.settings.metrics.keys() - known:
        raise InputError(f"[metrics]: there is no metric {name!r}. {suggest(name, known)}")
    known -= {row["metric"] for row in seed if row["is_comparable"] == "false"}
    if ranking is not None and ranking not in known:
        raise InputError(
            f"[analysis] metric: {ranking!r} ranks no models. {suggest(ranking, known)}"
        )


def _check_dimension(audit: AuditPlan) -> None:
    dimension = audit.settings.analysis.dimension
    dimensions = audit.catalog.grouping.dimensions
    if dimension is not None and dimension not in dimensions:
        raise InputError(
            f"[analysis] dimension: there is no group {dimension!r}. "
            + suggest(dimension, dimensions)
        )


def _check_image_root(audit: AuditPlan) -> None:
    photos = list(audit.photos.values())
    spread = photos[:: max(1, len(photos) // 50)]
    found, faults = stamp_photos(spread)
    if not found and faults[spread[0]] != MISSING:
        raise InputError(
            f"None of {len(spread)} photos tried can be used. For {spread[0].location}, "
            f"{faults[spread[0]]}.\nCheck the path and your access to it, or run again later."
        )
    if not found:
        raise InputError(
            f"None of {len(spread)} photos tried is there; the first should be at "
            f"{spread[0].location}.\nSet `image_root` under [dataset] in "
            f"{audit.home.settings_file} to the folder that the catalog's paths start from."
        )
