"""An audit of arrays, with no home. They stand in for its files, so the same code reads them, with
the same results and the same errors."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic import ValidationError

from gaplens.base.errors import InputError, some, suggest
from gaplens.base.values import as_lists, has_names
from gaplens.config.wording import problems
from gaplens.data.columns import plain_name
from gaplens.data.files import ListedClasses, Sheet, as_text, distinct_cells
from gaplens.data.formats.hugging_face import sheet_of
from gaplens.data.names import clean_topic
from gaplens.home import Home
from gaplens.models.entries import kind_classes, one_file_kinds
from gaplens.running.arguments import plain
from gaplens.running.arrays import aligned_frames, like_truth, named
from gaplens.running.frames import frame_table
from gaplens.steps.in_memory import sources_of
from gaplens.steps.plan import AuditPlan
from gaplens.steps.preflight import check_dataset
from gaplens.steps.settings import Settings
from gaplens.tasks import TASKS, Task, task_named

_SECTIONS = ["dataset", "groups", "metrics", "analysis"]
_CATALOG, _POSITION = "the input", "row position"
_NO_HOME = Home(os.devnull)  # nothing can be written there
_IN_PYTHON = (
    "In `by_group`, a model's setting or flag is an argument, as in `threshold=0.3` or "
    '`lower_is_better=["loss"]`. Any other setting goes in `settings`, as in '
    '`settings={"groups": {"age": {"bins": 4}}}`.'
)


def sources_from(
    columns: Mapping[str, Any],
    models: Mapping[str, Any],
    kind: str | None,
    options: Mapping[str, Any],
    dataset: Mapping[str, Any],
    settings: Mapping[str, Mapping[str, Any]],
) -> dict[str, pa.Table]:
    """The tables that dbt reads. `columns` has the arguments `truth`, `by`, `cluster` and `weight`,
    and `models` has each model's results. `options` are the settings of every model, and `dataset`
    adds to that section of `settings`."""
    if columns["truth"] is not None:
        _refuse_truth(dataset.get("task"))
    arguments = {name: f"prediction[{name!r}]" for name in models}
    if len(models) == 1:
        arguments = dict.fromkeys(models, "prediction")
    frames = aligned_frames({**columns, **{arguments[name]: models[name] for name in models}})
    catalog, roles, groups = _catalog(frames)
    truth = frames.get("truth", pd.DataFrame())
    given = _settings(settings, {**dataset, "catalog": _CATALOG, "columns": roles}, groups, truth)
    with _worded_for_python():
        checked, tables, entries, classes = _checked(given), {_CATALOG: catalog}, {}, []
        task = task_named(checked.dataset.task)
        if task.suffix:
            raise InputError(f"The task {task.name} needs a {task.suffix} file. Use `gaplens.run`.")
        for name, argument in arguments.items():
            values = like_truth(frames[argument], truth)
            own = _kind_of(task, kind, argument, values, truth)
            table = kind_classes()[own].as_file(values, truth)
            classes.append(kind_classes()[own].classes_in(values))
            tables[argument] = table.assign(**{_POSITION: table.index})
            entry = {own: argument, **plain(options)}
            entry["columns"] = entry.get("columns", {}) | {"image_id": _POSITION}
            # An audit's rules for names do not apply, since these never name a file.
            entries[name] = _checked(given | {"models": {"model": entry}}).models["model"]
        sheets = {name: sheet_of(frame_table(each, name), name) for name, each in tables.items()}
        if task.are_labels_exclusive and truth.shape[1] == 1 and any(classes):
            _list_classes(sheets[_CATALOG], roles["topics"], classes)
        audit = AuditPlan(_NO_HOME, checked.model_copy(update={"models": entries}), sheets=sheets)
        audit.settings.check_size()
        check_dataset(audit)
        return sources_of(audit)


def _refuse_truth(task: str | None) -> None:
    """Raises if the task's truth cannot be given as an array."""
    if task in TASKS and (refusal := task_named(task).array_refusal):
        raise InputError(refusal)


def _settings(
    stated: Mapping[str, Any], dataset: Mapping[str, Any], groups: list[str], truth: pd.DataFrame
) -> dict[str, Any]:
    """The sections of audit.toml, without the models. Each of `groups` is a column to compare by,
    and gains anything that the user stated of it."""
    for section, values in stated.items():
        if section not in _SECTIONS or not isinstance(values, Mapping):
            raise InputError(
                f"`settings` takes a dict for each of the sections {some(_SECTIONS)}, as in "
                f'{{"analysis": {{"tolerance": 0.01}}}}. Correct its entry {section!r}.'
            )
    given: dict[str, Any] = plain(stated)
    given["dataset"] = dataset = {**given.get("dataset", {}), **dataset}
    if isinstance(positive := dataset.get("positive"), int):
        dataset["positive"] = plain(like_truth(pd.DataFrame([positive]), truth).iloc[0, 0])
    is_one_hot = truth.shape[1] < 2 or (truth == 1).sum(axis=1).eq(1).all()
    if not (is_one_hot or "task" in dataset):
        raise InputError(
            "`truth` has several columns, and not every row has exactly one label. Say what it "
            f"means with `task`, which is one of {some(map(repr, TASKS), len(TASKS))}."
        )
    merged: dict[str, Any] = {name: {"column": name} for name in groups}
    for name, entry in given.get("groups", {}).items():
        merged[name] = merged.get(name, {}) | entry if isinstance(entry, dict) else entry
    return given | {"groups": merged}


def _catalog(frames: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, dict[str, Any], list[str]]:
    """The catalog, its [dataset.columns], and the columns to compare by."""
    catalog = named(frames["by"], "group")
    groups, roles = list(catalog.columns), dict[str, Any](cluster=False, weight=False)
    given = {
        "topics": frames.get("truth"),
        "cluster": frames.get("cluster"),
        "weight": frames.get("weight"),
        "image_id": catalog.index.to_frame(name=_POSITION),
    }
    for role, frame in given.items():
        if frame is not None:
            if role == "topics" and frame.shape[1] > 1 and not has_names(frame):
                frame = as_lists(frame, role)
            frame = named(frame, role)
            while {*map(plain_name, frame)} & {*map(plain_name, catalog)}:
                frame = frame.add_suffix(f" ({role})")
            catalog = pd.concat([catalog, frame], axis=1)
            roles[role] = list(frame) if frame.shape[1] > 1 else frame.columns[0]
    return catalog, roles, groups


def _list_classes(catalog: Sheet, column: str, by_model: list[list[str]]) -> None:
    """Lists the classes that all of the scoring models have, so that one with no image is still a
    wrong answer. If those do not cover the labels, the models' readers say what is amiss."""
    scored = [{clean_topic(name): name for name in classes} for classes in by_model if classes]
    shared = {t: name for t, name in (scored or [{}])[0].items() if all(t in s for s in scored)}
    cells = distinct_cells(catalog.columns[catalog.header.index(column)])
    if {clean_topic(as_text(cell)) for cell in cells} - {""} < shared.keys():
        catalog.listed_classes[column] = ListedClasses(shared)


def _kind_of(
    task: Task, stated: str | None, argument: str, values: pd.DataFrame, truth: pd.DataFrame
) -> str:
    """The kind of model that the user stated, or else the one that these results must be."""
    classes = kind_classes()
    kinds = [k for k in one_file_kinds() if task.scoring.matchers.keys() & classes[k].gives]
    if stated is not None:
        if stated not in kinds:
            raise InputError(f"`kind` cannot be {stated!r} in this task. {suggest(stated, kinds)}")
        return stated
    kinds = [kind for kind in kinds if classes[kind].needs_labels != truth.empty]
    suited = [kind for kind in kinds if classes[kind].suits(values, truth)] if kinds[1:] else kinds
    if len(suited) != 1:
        raise InputError(
            f"Say what `{argument}` holds, with `kind` as one of {some(map(repr, kinds))}."
        )
    return suited[0]


def _checked(given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        lines = (re.sub(r"^models\.model(: |\.)", "", line) for line in problems(error, given))
        raise InputError("\n  ".join(["Correct these arguments:", *lines])) from None


@contextmanager
def _worded_for_python() -> Iterator[None]:
    """The readers' messages speak of audit.toml and of flags, and `by_group` has neither."""
    try:
        yield
    except InputError as error:
        message = re.sub(
            rf" in ({re.escape(str(_NO_HOME.settings_file))}|audit.toml)", "", str(error)
        )
        if re.search(r"\[(dataset|groups|models|analysis)|--\w", message):
            message += f"\n{_IN_PYTHON}"
        raise InputError(message) from None
