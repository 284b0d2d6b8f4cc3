"""Hashes of all that goes into each kind of stored result, as the inputs stand now."""

import hashlib
from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.models.model import Runnable
from gaplens.models.shared.thresholds import threshold_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import model_tables
from gaplens.warehouse.dbt_project import project_files
from gaplens.warehouse.own.files import own_files


class Fingerprints:
    """Each is worked out once in a run, before the step that it describes reads anything."""

    def __init__(self, audit: AuditPlan) -> None:
        self._audit, self._settings = audit, audit.settings

    @cached_property
    def rows(self) -> str:
        """The catalog with its order, since stored files refer to rows by position."""
        catalog = self._audit.catalog
        return digest(version("gaplens"), catalog.content_hash, catalog.topics, catalog.rows_hash)

    @cached_property
    def sources(self) -> str:
        settings, catalog = self._settings, self._audit.catalog
        sections = [
            settings.dataset,
            settings.analysis,
            settings.metrics,
            self._audit.questions.are_asked,
            self._audit.scope.topics,
            catalog.is_like_dollar_street,
            self._audit.models_with_image_vectors,
        ]
        of_models = [
            table.to_pydict()
            for table in model_tables(self._audit.scope, self._audit.jobs).values()
        ]
        return digest(self.rows, catalog.grouping, catalog.has_households, sections, of_models)

    @cached_property
    def models(self) -> dict[str, str]:
        audit, found = self._audit, {}
        for name, model in self._settings.models.items():
            encoding = self._encoding if isinstance(model, Runnable) else None
            found[name] = digest(self.rows, model, audit.revisions[name], encoding)
        return found

    @cached_property
    def scores(self) -> str:
        asked = self.sources if self._audit.questions.has_answering_model else None
        photos = _photo_state(self._audit) if self._audit.catalog.grouping.measures else None
        topics = self._audit.scope.unnamed, class_facts(self._audit)
        unseen = self._audit.may_change_unseen and self._audit.run.started
        return digest(self.models, self._settings.dataset, asked, photos, topics, unseen)

    @cached_property
    def results(self) -> str:
        topic_model = self._audit.topic_model and self._audit.topic_model.revision
        sql = [project_files(), own_files(self._audit.home)]
        phrases = vocabulary(self._settings.analysis, self._audit.files)
        return digest(self.sources, self.scores, self._settings, topic_model, sql, phrases)

    @cached_property
    def _encoding(self) -> str:
        audit, options = self._audit, self._settings.embedding.options
        texts = {prompt: audit.prompts.texts(prompt) for prompt in self._settings.prompts}
        shaping = [options.precision, options.decode, options.exif_orientation]
        # These say which photos are close calls, and so get exact vectors.
        analysis, topics = self._settings.analysis, audit.scope.topics
        asked = audit.questions.are_asked and (analysis.choices, analysis.seed)
        decided = [
            topics,
            audit.task.are_labels_exclusive,
            threshold_table(audit.jobs.values()).to_pydict(),
            asked,
        ]
        return digest(_photo_state(audit), texts, shaping, decided)


def _photo_state(audit: AuditPlan) -> object:
    return audit.photos.stamps, audit.photos.absent


def class_facts(audit: AuditPlan) -> list[object]:
    """What the models' label maps and lists of classes hold."""
    jobs = [job for job in audit.jobs.values() if job.model.side_files]
    return [(job.model.read_label_map(job), job.model.class_names(job)) for job in jobs]


def code_version() -> str:
    """Of all of gaplens's Python that makes results."""
    names = ["gaplens", "dagster_project", "embeddings"]
    packages = [Path(str(files(name))) for name in names]
    return digest([path.read_bytes() for each in packages for path in sorted(each.rglob("*.py"))])


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]
