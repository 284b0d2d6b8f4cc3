"""The checks that can be made before any slow work starts."""

import os
from collections.abc import Collection, Iterable, Mapping
from itertools import product
from pathlib import Path

from embeddings.cache.shards import CACHE_KINDS
from embeddings.photos.files import MISSING, Photo, stamp_photos
from gaplens.analysis.fitting import REMEDIES
from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.base.errors import InputError, section_of, some, suggest
from gaplens.config import Requirements
from gaplens.data.catalog import Catalog
from gaplens.data.files import expand
from gaplens.data.names import clean_topic
from gaplens.data.rejections import require_few_faults
from gaplens.gate.check import OVERALL
from gaplens.gate.requirements.limits import mistake_in
from gaplens.home import Home
from gaplens.models.job import Job
from gaplens.models.model import Model
from gaplens.models.outputs import MetricValues
from gaplens.steps.conditions.checks import check_conditions, try_conditions
from gaplens.steps.dependencies import named_paths
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Settings
from gaplens.steps.unnamed import require_few_unnamed
from gaplens.tasks import TASKS, Task, task_named
from gaplens.warehouse.dbt_project import read_seed
from gaplens.warehouse.own.files import own_files


def check_outputs_are_free(audit: AuditPlan) -> None:
    """Refuses if a file of the user's is in the way of a main output. The other outputs are checked
    as they are written."""
    home, settings = audit.home, audit.settings
    files = [home.warehouse, home.report / "index.html"]
    files += [home.report / "cards" / f"{model}.md" for model in audit.models]
    if settings.analysis.remedies:
        pairs = product(audit.models_with_vectors, REMEDIES)
        remedies = {home.remedies / model / f"{remedy}.parquet" for model, remedy in pairs}
        files += remedies - named_paths(settings, home.root)
    folders = [home.history, home.scores, *(home.cache / kind for kind in CACHE_KINDS)]
    if not settings.report.photos:
        folders.append(home.private)
    home.written.require_free(files, folders)
    if others := sorted({*home.scores.glob("*.parquet")} - {*home.written.under(home.scores)}):
        raise InputError(
            f"gaplens did not write {some(others)}, and would read every Parquet file in that "
            "folder as this audit's scores. Move what is yours elsewhere, or use another --home."
        )


def check_inputs_are_safe(home: Home, settings: Settings) -> None:
    """Refuses an input that a run would replace. The cache and models' vectors may be inputs."""
    outputs = set(home.written.under(home.scores, home.report, home.private))
    for path in sorted(named_paths(settings, home.root)):
        is_kept = path.is_relative_to(home.cache) or path.is_relative_to(home.models)
        if path in outputs or (path.is_relative_to(home.work) and not is_kept):
            raise InputError(
                f"{path} lies where each run writes afresh, so this run would destroy it. Copy "
                f"it elsewhere, and name the copy in {home.settings_file}."
            )


def check_names(audit: AuditPlan) -> None:
    """Finds every input file and every model, and downloads the models that are not cached."""
    audit.settings.check_size()
    _check_task(audit.task, audit.settings.models)
    check_conditions(audit)
    dataset = audit.settings.dataset
    paths = [*dataset.catalog, *filter(None, [dataset.exclude])]
    for model in audit.settings.models.values():
        paths += [*model.files, *model.side_files]
    for location in (each for path in paths for each in expand(audit.files.locate(path))):
        if "://" not in location and not os.path.exists(location):
            raise InputError(f"There is no file at {location}. Correct its path.")
    _ = audit.found


def check_dataset(audit: AuditPlan) -> None:
    """Reads the catalog, and checks every setting that refers to it."""
    settings, settings_file = audit.settings, audit.home.settings_file
    check_inputs_are_safe(audit.home, settings)
    require_few_faults(audit.catalog, {}, settings.dataset.max_excluded_share, settings_file)
    if not audit.scope.topics:
        raise InputError(
            "No image has a topic that is not subjective. Fill in the topics column, or set "
            "`subjective_topics = false` under [dataset]."
        )
    require_few_unnamed(audit.scope, audit.jobs, audit.task.unit_noun, settings_file)
    if audit.needs_photos or audit.catalog.grouping.measures:
        _check_image_root(list(audit.photos.by_id.values()), settings_file)
    # The metrics of the user's own SQL are known only once it has run. A note then reports a typo.
    if not own_files(audit.home):
        _check_metrics(settings, audit.jobs.values())
        _check_requirements(settings.requirements, audit.jobs.values())
    _check_dimensions(settings, audit.catalog.grouping.dimensions)
    _ = audit.scope.positive
    vocabulary(settings.analysis, audit.files)
    for prompt in settings.prompts:
        audit.prompts.texts(prompt)
    _check_report(settings, audit.catalog)
    try_conditions(audit)


def _check_task(task: Task, models: Mapping[str, Model]) -> None:
    """Refuses a model whose output the task cannot judge."""
    for name, model in models.items():
        outputs = set(model.gives)
        if outputs and outputs.isdisjoint(task.scoring.matchers):
            suited = next(t for t in map(task_named, TASKS) if outputs & t.scoring.matchers.keys())
            # If the model needs a special task, that task knows best what to say.
            explaining = task if suited.is_default else suited
            raise InputError(f"{section_of(name)} {explaining.mismatch(model.kind, task.name)}")


def _check_metrics(settings: Settings, jobs: Iterable[Job]) -> None:
    ranking, seed = settings.analysis.metric, read_seed("metrics")
    known = {row["metric"] for row in seed}
    if {*settings.metrics, *filter(None, [ranking])} - known:
        known.update(_imported_metrics(jobs))
    for name in settings.metrics.keys() - known:
        raise InputError(f"[metrics]: there is no metric {name!r}. {suggest(name, known)}")
    known -= {row["metric"] for row in seed if row["is_comparable"] == "false"}
    if ranking is not None and ranking not in known:
        raise InputError(
            f"[analysis] metric: {ranking!r} ranks no models. {suggest(ranking, known)}"
        )


def _imported_metrics(jobs: Iterable[Job]) -> set[str]:
    """The names of the metrics in the files of outcomes."""
    jobs = (job for job in jobs if MetricValues in job.model.gives)
    return {row["metric"] for job in jobs for row in job.model.read(job).rows}


def _check_requirements(requirements: Requirements, jobs: Iterable[Job]) -> None:
    """Refuses an unknown metric, and a limit that does not fit a built-in one. The report states
    any mistake that only the results can show."""
    names = [*(name for _, name, _ in requirements.limits), *(requirements.metric or [])]
    if not names:
        return
    flags = ["is_rate", "is_comparable"]
    seed = {r["metric"]: r | {f: r[f] == "true" for f in flags} for r in read_seed("metrics")}
    imported = _imported_metrics(jobs)
    for name in names:
        if name not in (known := {*seed, *imported}):
            raise InputError(f"[requirements]: there is no metric {name!r}. {suggest(name, known)}")
    for setting, name, bound in requirements.limits:
        if name not in imported and (mistake := mistake_in(setting, bound, seed[name])):
            raise InputError(f"[requirements]: {'. '.join(mistake)}")


def _check_dimensions(settings: Settings, known: Collection[str]) -> None:
    named = [("[analysis] dimension", settings.analysis.dimension)]
    named += [("[requirements] by", n) for n in settings.requirements.by or [] if n != OVERALL]
    for setting, name in named:
        if name is not None and name not in known:
            raise InputError(f"{setting}: there is no group {name!r}. {suggest(name, known)}")


def _check_report(settings: Settings, catalog: Catalog) -> None:
    for setting, names, known in [
        ("topics", settings.report.topics, {*catalog.topics, *catalog.labels}),
        ("countries", settings.report.countries, catalog.countries),
    ]:
        for name in names:
            if clean_topic(name) not in map(clean_topic, known):
                raise InputError(
                    f"[report] {setting}: the catalog has no {name!r}. {suggest(name, known)}"
                )


def _check_image_root(photos: list[Photo], settings_file: Path) -> None:
    """Looks for about 50 of the photos, so that a wrong folder is reported at once."""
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
            f"{settings_file} to the folder that the catalog's paths start from."
        )
