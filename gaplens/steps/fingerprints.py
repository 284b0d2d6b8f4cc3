"""Hashes of all that goes into each kind of stored result, as the inputs stand now."""

import hashlib
from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from operator import attrgetter
from pathlib import Path

from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.models.model import Runnable, WithClasses
from gaplens.models.shared.prompts import prompt_texts
from gaplens.models.shared.questions import asks_questions
from gaplens.models.shared.thresholds import threshold_table
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import ANSWERS, models_yielding
from gaplens.steps.sources import evaluated_topics, model_tables, unnamed_topics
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
        names = ["image_id", "file", "file_row", "photo", "fault", "is_outside_sample", "exclusion"]
        places = [_column_digest(list(map(attrgetter(name), catalog.rows))) for name in names]
        return digest(version("gaplens"), catalog.content_hash, catalog.topics, places)

    @cached_property
    def sources(self) -> str:
        settings, catalog = self._settings, self._audit.catalog
        sections = [
            settings.dataset,
            settings.analysis,
            settings.metrics,
            asks_questions(self._audit),
            evaluated_topics(self._audit),
            catalog.is_like_dollar_street,
            self._audit.models_with_image_vectors,
        ]
        of_models = [table.to_pydict() for table in model_tables(self._audit).values()]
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
        asked = self.sources if models_yielding(self._audit, ANSWERS) else None
        photos = self._audit.photo_stamps if self._audit.catalog.grouping.measures else None
        topics = unnamed_topics(self._audit), class_facts(self._audit)
        unseen = self._audit.may_change_unseen and self._audit.started
        return digest(self.models, self._settings.dataset, asked, photos, topics, unseen)

    @cached_property
    def results(self) -> str:
        topic_model = self._audit.topic_model and self._audit.topic_model.revision
        sql = [project_files(), own_files(self._audit.home)]
        phrases = vocabulary(self._audit)
        return digest(self.sources, self.scores, self._settings, topic_model, sql, phrases)

    @cached_property
    def _encoding(self) -> str:
        audit, options = self._audit, self._settings.embedding.options
        texts = {prompt: prompt_texts(audit, prompt) for prompt in self._settings.prompts}
        shaping = [options.precision, options.decode, options.exif_orientation]
        # These say which photos are close calls, and so get exact vectors.
        analysis, topics = self._settings.analysis, evaluated_topics(audit)
        asked = asks_questions(audit) and (analysis.choices, analysis.seed)
        decided = [topics, audit.is_multi_label, threshold_table(audit, topics).to_pydict(), asked]
        return digest(audit.photo_stamps, texts, shaping, decided)


def _column_digest(values: list[object]) -> str:
    """Most columns hold one value throughout."""
    return digest(values[:1] if values == values[:1] * len(values) else values)


def class_facts(audit: AuditPlan) -> list[object]:
    return [model.class_facts(audit, name) for name, model in audit.models(WithClasses).items()]


def code_version() -> str:
    """Of all of gaplens's Python that makes results."""
    names = ["gaplens", "dagster_project", "embeddings"]
    packages = [Path(str(files(name))) for name in names]
    return digest([path.read_bytes() for each in packages for path in sorted(each.rglob("*.py"))])


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]
