"""One run's view of an audit: its home and settings, and what those resolve to.

Each part is worked out when it is first used. Dagster's assets hold the plan, and hand each step
the parts that it needs.
"""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from embeddings.conditions.condition import Condition, find_condition
from embeddings.models.checkpoints import Checkpoint, resolve
from gaplens.base.errors import InputError
from gaplens.config.conditions import steps_of
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.files import Sheet
from gaplens.data.photos import Photos
from gaplens.data.user_files import UserFiles
from gaplens.home import Home
from gaplens.models.entries import with_true_kind
from gaplens.models.job import Job, Run
from gaplens.models.model import Found, Model, Runnable
from gaplens.models.outputs import Answers, Cosines
from gaplens.models.prompts import Prompts
from gaplens.models.questions import Questions, with_question
from gaplens.models.scope import Scope
from gaplens.models.shared.texts import Texts
from gaplens.steps.settings import Settings
from gaplens.steps.unnamed import unnamed_topics
from gaplens.tasks import Task, task_named


@dataclass(eq=False)
class AuditPlan:
    home: Home
    settings: Settings
    # The callables that `gaplens.run` was given as models, by name.
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    run: Run = field(default_factory=Run)
    # The tables that `by_group` was given. The settings name each where they would name a file.
    sheets: Mapping[str, Sheet] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = self.settings.models.items()
        models = {name: with_true_kind(each, self.home.root) for name, each in given}
        analysis = with_question(self.settings.analysis, self._are_questions_open)
        self.settings = self.settings.model_copy(update={"models": models, "analysis": analysis})

    # The data.

    @property
    def task(self) -> Task:
        return task_named(self.settings.dataset.task)

    @property
    def files(self) -> UserFiles:
        dataset = self.settings.dataset
        return UserFiles(str(self.home.root), dataset.encoding, dataset.decimal, self.sheets)

    @cached_property
    def catalog(self) -> Catalog:
        analysis = self.settings.analysis
        request = CatalogRequest(
            self.settings.dataset,
            str(self.home.root),
            analysis.seed,
            self.needs_photos,
            self.settings.groups,
            needs_labels=any(model.needs_labels for model in self.models.values()),
            needs_groups=not (analysis.slices and self.models_with_image_vectors),
            sheet=self.sheets.get(self.settings.dataset.catalog[0]),
        )
        return self.task.read_catalog(request)

    @cached_property
    def photos(self) -> Photos:
        return Photos(self.catalog, self.home.cache, self.settings.embedding.options)

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.settings.prompts, self.catalog, self.files)

    @cached_property
    def scope(self) -> Scope:
        """Leaves out the topics that some model has no class for, so it asks each model first."""
        whole = self._whole_scope
        unnamed = unnamed_topics(whole, self._first_jobs.values())
        return Scope(self.catalog, whole.dataset, whole.are_labels_exclusive, unnamed)

    @cached_property
    def questions(self) -> Questions:
        return self._questions_in(self.scope)

    # The models.

    @property
    def models(self) -> dict[str, Model]:
        return self.settings.audited_models

    @cached_property
    def conditions(self) -> list[Condition]:
        """The conditions that gaplens applies to the photos."""
        return [
            find_condition(step.condition, step.change, step.strength, self.home.root)
            for step in steps_of(self.settings.conditions)
        ]

    @cached_property
    def jobs(self) -> dict[str, Job]:
        return self._jobs_with(self.questions)

    @property
    def models_with_image_vectors(self) -> list[str]:
        return [name for name, model in self.models.items() if model.vector_step]

    @property
    def models_with_vectors(self) -> list[str]:
        """The models with vectors for topics as well as for images."""
        return [name for name, model in self.models.items() if Cosines in model.gives]

    @property
    def models_with_cells(self) -> list[str]:
        """The models for the paper's study of appearance, which needs vectors and countries."""
        return self.models_with_vectors if self.catalog.has_countries else []

    @property
    def needs_photos(self) -> bool:
        return any(isinstance(model, Runnable) for model in self.models.values())

    @property
    def encodes_photos(self) -> bool:
        return any(model.encodes_photos for model in self.models.values())

    @property
    def may_change_unseen(self) -> bool:
        return any(model.may_change_unseen for model in self.models.values())

    @cached_property
    def found(self) -> dict[str, Found]:
        """The models that gaplens runs itself, downloaded if need be."""
        models = self.models.items()
        return {name: m.find(self.home.root) for name, m in models if isinstance(m, Runnable)}

    @cached_property
    def revisions(self) -> dict[str, str]:
        """For each model, a hub commit, a hash of its files, or the name of its set of answers."""
        found = {}
        for name, model in self.models.items():
            if not model.runs:
                found[name] = model.revision_in(self._first_jobs[name])
        for name, model in self.models.items():
            if model.runs:
                runs = " ".join(sorted(found[run] for run in model.runs))
                found[name] = f"sha256:{hashlib.sha256(runs.encode()).hexdigest()[:40]}"
        return found

    @cached_property
    def topic_model(self) -> Checkpoint | None:
        """The model that compares topic names, if the study of appearance needs one."""
        source = self.settings.analysis.topic_model
        if not (source and self.models_with_cells):
            return None
        try:
            return resolve(source if source.startswith("hf:") else f"hf:{source}", self.home.root)
        except InputError as error:
            raise InputError(
                f"{error}\nOnly appearance diversity needs this model: to go without, set "
                "`topic_model = false` under [analysis]."
            ) from error

    def check_caches(self) -> None:
        """Stops the run if a model's cached results must not be used."""
        for job in self._first_jobs.values():
            job.model.check_cache(job)

    @cached_property
    def _whole_scope(self) -> Scope:
        return Scope(self.catalog, self.settings.dataset, self.task.are_labels_exclusive)

    @cached_property
    def _first_jobs(self) -> dict[str, Job]:
        """Jobs for what must be asked of a model before `scope` is known."""
        return self._jobs_with(self._questions_in(self._whole_scope))

    @property
    def _are_questions_open(self) -> bool:
        return Texts in self.task.scoring.matchers

    def _questions_in(self, scope: Scope) -> Questions:
        is_answered = any(Answers in model.gives for model in self.models.values())
        return Questions(scope, self.settings.analysis, is_answered, self._are_questions_open)

    def _jobs_with(self, questions: Questions) -> dict[str, Job]:
        jobs, by_kind = {}, dict[str, list[Job]]()
        for name, model in self.models.items():
            peers = by_kind.setdefault(model.kind, [])
            jobs[name] = Job(
                name=name,
                model=model,
                find=partial(lambda name: self.found[name], name),
                function=self.functions.get(name),
                wanted=self.task.scoring.matchers.keys(),
                peers=peers,
                scope=questions.scope,
                photos=self.photos,
                prompts=self.prompts,
                questions=questions,
                files=self.files,
                embedding=self.settings.embedding,
                home=self.home,
                run=self.run,
                conditions=self.conditions,
            )
            peers.append(jobs[name])
        return jobs
