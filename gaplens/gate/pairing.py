"""Checks that two homes audited the same data, so that their images can be paired by id."""

import json
from typing import NamedTuple

import duckdb

from gaplens.base.errors import InputError, some
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, records
from gaplens.warehouse.lookups import summary

_TABLES = {
    "images": "select image_id, cluster from images",
    "labels": """
        select image_id, list_sort(list(topic) filter (where topic is not null)) as topics
        from images left join ({truth}) using (image_id) group by all
    """,
    "groups": "select image_id, dimension, level from image_groups",
}
# The units of a COCO file are its photos too, and only `observations` lists both kinds. A metric of
# the user's SQL may have weights of its own.
_WEIGHTS = """
    select unit_id, min(sample_weight) as weight from observations
    semi join (from model_metrics where own_sql_digest is null) using (metric) group by all
"""
# Weights that differ only in their unit agree, and so do those that were rounded to six digits.
_REWEIGHTED = """
    select min((new.weight / old.weight, unit_id))[2] as lighter,
        max((new.weight / old.weight, unit_id))[2] as heavier
    from old inner join new using (unit_id)
    having max(new.weight / old.weight) > 1.0001 * min(new.weight / old.weight)
"""
_VANISHED = """
    select dimension, level from old_groups where dimension in ?
    group by all having not bool_or(image_id in (select image_id from new_images)) order by all
"""
# In every task and release, `int_catalog_rows` starts the name of a cluster of copies with this.
_COPIES = "(copies)/"
# These settings may differ without a note. Either they change no result, or their effect on the
# labels, clusters, weights and groups is checked directly.
_MAY_DIFFER = (
    "gaplens",
    "dataset.",
    "groups.",
    "report.",
    "gate.",
    "requirements.",
    "analysis.tolerance",
)


class Pairing(NamedTuple):
    """How many images the two homes have in common, and notes on how the homes differ."""

    shared: int
    only_in_baseline: int
    only_in_candidate: int
    notes: list[str]


def pair_images(old: Database, new: Database, dimensions: list[str]) -> Pairing:
    """Refuses homes whose labels, clusters, weights or groups (in these dimensions) disagree."""
    with duckdb.connect() as both:
        for side, database in {"old": old, "new": new}.items():
            for name, template in _TABLES.items():
                query = template.format(truth=task_of(database).truth_sql)
                both.register(f"{side}_{name}", database.sql(query).to_arrow_table())
        old_ids, new_ids = (set(_column(both, f"from {side}_images")) for side in ("old", "new"))
        shared, lost, gained = map(len, (old_ids & new_ids, old_ids - new_ids, new_ids - old_ids))
        if not shared:
            ids = [some(sorted(each), 3) for each in (old_ids, new_ids)]
            raise InputError(
                f"The two homes share no image id. The baseline has {ids[0]}; the other has "
                f"{ids[1]}. Audit both on one catalog."
            )
        _require_same_labels(both, task_of(new).has_own_labels)
        _require_no_looser_clusters(both)
        _require_same_weights(both, old, new)
        notes = _regrouped(both, dimensions)
        if vanished := records(both, _VANISHED, dimensions):
            names = some(f"{row['dimension']} = {row['level']}" for row in vanished)
            notes.append(f"Only the baseline's home has images of {names}.")
    is_same_set = not (lost or gained)
    return Pairing(shared, lost, gained, notes + _other_differences(old, new, is_same_set))


def _require_same_labels(both: Database, are_classes: bool) -> None:
    """If the labels are the classes that models choose among, the homes must have the same set."""
    relabelled = records(
        both,
        """
        select image_id, a.topics as before, b.topics as after
        from old_labels as a inner join new_labels as b using (image_id)
        where a.topics is distinct from b.topics order by image_id
        """,
    )
    remedy = "Audit the baseline again on today's catalog."
    if relabelled:
        first = relabelled[0]
        before, after = (some(first[side] or ["unlabelled"]) for side in ("before", "after"))
        raise InputError(
            f"The labels differ for {len(relabelled):,} of the images. {first['image_id']} is "
            f"{before} in the baseline, and {after} now. {remedy}"
        )
    if not are_classes:
        return
    old, new = (
        set(_column(both, f"select distinct unnest(topics) from {side}_labels"))
        for side in ("old", "new")
    )
    if old != new:
        raise InputError(
            f"The labels differ, so the models chose among other things: only one home has "
            f"{some(sorted(old ^ new))}. {remedy}"
        )


def _require_no_looser_clusters(both: Database) -> None:
    """Refuses if a cluster of the baseline is split in the candidate's home, whose clusters are
    used: the intervals would be too narrow. Clusters of duplicate photos are exempt, because a home
    that reads no photos cannot find them."""
    query = f"""
        select a.cluster from old_images as a inner join new_images as b using (image_id)
        where not starts_with(a.cluster, '{_COPIES}')
        group by a.cluster having count(distinct b.cluster) > 1 order by all
    """
    if split := _column(both, query):
        raise InputError(
            f"The clusters differ: photos that the baseline ties together, as in {split[0]}, are "
            "apart now, so the interval would be too narrow. Give both homes the same --cluster."
        )


def _require_same_weights(both: Database, old: Database, new: Database) -> None:
    """Refuses if the sampling weights differ, since the two models' figures would then describe
    different populations."""
    columns = [summary(database)["weight_column"] for database in (old, new)]
    if not any(columns):
        return
    for side, database in {"old": old, "new": new}.items():
        both.register(side, database.sql(_WEIGHTS).to_arrow_table())
    for row in records(both, _REWEIGHTED):
        before, after = (f"those of the column {c!r}" if c else "none" for c in columns)
        raise InputError(
            f"The sampling weights differ: the baseline has {before}, and the candidate has "
            f"{after}. For example, {row['heavier']} now counts for more against {row['lighter']}. "
            "Audit the baseline again on today's catalog, with the same --weight."
        )


def _regrouped(both: Database, dimensions: list[str]) -> list[str]:
    """Refuses if an image has changed level in a checked dimension. Returns a note if that happened
    in another dimension."""
    moved = records(
        both,
        """
        select dimension, count(*) as images, min((image_id, a.level, b.level)) as example
        from old_groups as a inner join new_groups as b using (image_id, dimension)
        where a.level != b.level group by dimension order by dimension
        """,
    )
    for row in moved:
        if (dimension := row["dimension"]) in dimensions:
            image, before, after = row["example"]
            raise InputError(
                f"The groups differ: {row['images']:,} of the images have another level of "
                f"{dimension}. {image} is {before} in the baseline, and {after} now. Audit the "
                "baseline again on today's catalog; give bins fixed cuts, as quantiles move."
            )
    names = [row["dimension"] for row in moved]
    return [f"These groups differ too, and were not used: {some(names)}."] if names else []


def _other_differences(old: Database, new: Database, is_same_set: bool) -> list[str]:
    """Notes on settings and photos that differ. A different `positive` label is refused."""
    before, after = (dict(each.sql("from audit_settings").fetchall()) for each in (old, new))
    changed = sorted(name for name in before.keys() & after.keys() if before[name] != after[name])
    positives = [json.loads(each.get("dataset.positive", "null")) for each in (before, after)]
    if None not in positives and len({str(each).casefold() for each in positives}) > 1:
        raise InputError(
            f"The labels differ: `positive` is {positives[0]!r} in the baseline, and "
            f"{positives[1]!r} now. Give both homes the same."
        )
    of_task = [f"dataset.{name}" for name in task_of(new).settings]
    changed = [name for name in changed if name in of_task or not name.startswith(_MAY_DIFFER)]
    notes = [f"These settings differ between the homes: {some(changed)}."] if changed else []
    latest = "select photos_fingerprint from runs order by run desc limit 1"
    photos = {*_column(old, latest), *_column(new, latest)}
    if is_same_set and len(photos - {None}) > 1:
        notes.append("Some photos have other bytes under the same id.")
    return notes


def _column(database: Database, query: str) -> list[str]:
    return [row[0] for row in database.sql(query).fetchall()]
