"""The files on which an audit's results depend, so that a rerun can tell that none has changed."""

import os
from collections.abc import Iterator
from pathlib import Path

from gaplens.base.files import read_table
from gaplens.steps.own_files import named_places
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse.dbt_runs import prepare_project
from gaplens.warehouse.own.files import own_files
from gaplens.warehouse.own.outside import reads_outside


def watched_inputs(audit: AuditPlan) -> list[str] | None:
    """None where an input is remote or unknown, or was changed after the run began and may have
    been read."""
    if audit.may_change_unseen:
        return None
    image_root = audit.settings.dataset.image_root
    places = named_places(audit)
    if image_root:  # its photos are named one by one
        places.remove(audit.files.locate(image_root.removeprefix("hf:")))
    places.append(str(audit.home.own_models))
    photos = {photo.location for photo in audit.photos.by_id.values()}
    if any("://" in place for place in [*places, *photos]):
        return None
    named = (path for place in places for path in _tree(place) if os.path.isfile(path))
    if any(os.stat(path).st_ctime_ns > audit.run.started for path in named):
        return None
    for model in [*audit.found.values(), audit.topic_model]:
        if model and model.path:
            places.append(str(model.path))
            # Another program may move the hub cache's pointer on to a newer snapshot.
            places += [str(p.parent / "refs") for p in model.path.parents if p.name == "snapshots"]
    return sorted({*photos, *(path for place in places for path in _tree(place))})


def has_passing_faults(audit: AuditPlan) -> bool:
    """Whether the last run left something that the next one tries again."""
    rows = read_table(audit.home.source("rejected_rows"), ["reason"])["reason"].to_pylist()
    answers = read_table(audit.home.source("answers"), ["category"])["category"].to_pylist()
    return "model" in answers or any(reason.startswith("the file cannot") for reason in rows)


def own_sql_reads_outside(audit: AuditPlan) -> bool:
    """Whether the user's SQL reads what cannot be watched. Ask after a run, which has parsed it."""
    files = own_files(audit.home)
    return bool(files) and reads_outside(prepare_project(audit.home), files)


def _tree(place: str) -> Iterator[str]:
    """A file, or a folder and all in it. For a pattern, the folder that it starts from."""
    top = Path(place)
    while "*" in str(top) and not top.exists():
        top = top.parent
    yield str(top)
    for folder, folders, files in os.walk(top, followlinks=True):
        yield from (os.path.join(folder, name) for name in [*folders, *files])
