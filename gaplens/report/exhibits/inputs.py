"""The exhibits on the audit's inputs: excluded rows, suspect data, models and settings."""

from functools import partial

from gaplens.base.errors import some
from gaplens.base.formatting import percent
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, plain, require
from gaplens.warehouse import table_names

_QUOTE_OR_NUMBER = r"""'[^']*'|"[^"]*"|\b\d[\d,.]*\b"""
SUBJECTIVE = (
    "A subjective topic is a label that no photo can show, such as “most loved item”, so no model "
    "is judged on it."
)


def exclusions(view: View) -> Exhibit:
    """How many rows were excluded for each reason, with a few of their files. Reasons that differ
    only in a quoted value or a number are counted together."""
    rows = view.query(
        """
        select
            if(count(distinct reason) = 1, min(reason), pattern) as reason, count(*) as rows,
            first(file || ', row ' || file_row order by file, file_row) as first_at,
            min_by(image_id, (file, file_row), 3) as files
        from (
            select *, regexp_replace(reason, ?, '…', 'g') as pattern
            from excluded_images
        )
        group by pattern order by rows desc, reason
        """,
        _QUOTE_OR_NUMBER,
    )
    require(rows, "every catalog row is evaluated")
    for row in rows:
        more = row["rows"] - len(row["files"])
        row["files"] = some(map(view.thumbnails.file_name, row["files"]))
        if more:
            row["files"] += f" and {more:,} more"
    counts = view.summary
    note = (
        f"Of {counts['catalog_rows']:,} catalog rows, {counts['images']:,} are evaluated and "
        f"{counts['excluded']:,} are not. Like reasons share a line."
    )
    if view.query("from excluded_images where category = 'subjective' limit 1"):
        note += f" {SUBJECTIVE} `subjective_topics = false` under `[dataset]` evaluates them."
    return Exhibit("excluded_images", rows, note, columns=[plain(key) for key in rows[0]])


def excluded_rows(view: View) -> Exhibit:
    rows = view.query(
        "select file, file_row, image_id, reason from excluded_images where category != 'sample'"
    )
    require(rows, "no row is excluded")
    named = [row | {"photo": view.thumbnails.file_name(row["image_id"])} for row in rows]
    return Exhibit("excluded_images", named)


def faults_by_group(view: View) -> Exhibit:
    rows = view.query(
        "select level as name, * exclude (level) from exclusions_by_level where excluded > 0"
    )
    require(rows, "no group lost a row to a fault")
    columns = [
        plain("dimension", "grouping"),
        plain("label", "group"),
        plain("is_uneven", "uneven"),
        plain("catalog_rows"),
        plain("excluded"),
        plain("excluded_share", "share", percent),
    ]
    note = "A group that loses more rows than the others can make or hide a gap."
    return Exhibit("exclusions_by_level", rows, note, columns=columns)


def _whole_table(table: str, otherwise: str, view: View, is_shown: bool = True) -> Exhibit:
    """`otherwise` is the reason for leaving out an empty table. Without `is_shown`, the page only
    links to the CSV."""
    rows = view.query(f"from {table}")
    require(rows, otherwise)
    return Exhibit(table, rows, columns=[plain(key) for key in rows[0] if is_shown])


def anonymous_groups(view: View) -> Exhibit:
    """The real name of each group that the report calls `anonymous N`."""
    query = "select dimension, alias, label as private_name from anonymous_groups"
    rows = view.query(query)
    columns = [
        plain("dimension", "grouping"),
        plain("alias", "group"),
        plain("private_name", "name"),
    ]
    return Exhibit("levels", rows, columns=columns)


def exhibits(view: View) -> ExhibitSet:
    csv = partial(_whole_table, is_shown=False)
    slots = [
        Slot("exclusions", "What was excluded", exclusions),
        Slot("excluded-rows", "Every excluded row", excluded_rows),
        Slot("exclusions-by-group", "Faults by group", faults_by_group),
        Slot("suspect-labels", "Suspect labels", partial(csv, "suspect_labels", "none was found")),
        Slot(
            "near-duplicates", "Near duplicates", partial(csv, "near_duplicates", "none was found")
        ),
        Slot("models", "Models", partial(_whole_table, "models", "")),
        Slot("prompts", "Prompts", partial(_whole_table, "prompts", "every model was imported")),
        Slot("settings", "Settings", partial(_whole_table, "audit_settings", "")),
    ]
    if "anonymous_groups" in table_names(view.database):
        slots.append(Slot("anonymous-groups", "The names of anonymous groups", anonymous_groups))
    return ExhibitSet("Data and settings", slots=slots)
