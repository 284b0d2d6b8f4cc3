"""The failing groups that nobody named, in words: slices and intersections."""

from gaplens.base.errors import counted
from gaplens.report.phrases import formats, span
from gaplens.report.results import dimensions_in_order, model_metrics
from gaplens.warehouse import Database, Record, records, table_names

TABLES = ["slices", "slice_traits", "intersections"]


def unnamed_groups(database: Database, model: str) -> list[str]:
    """About the default prompt: the strongest of each, and how many more there are."""
    if "slices" not in table_names(database):  # a warehouse of an earlier release
        return []
    slices, cells = (_rows(database, table, model) for table in ("slices", "intersections"))
    worse, sentences = [row for row in slices if row["verdict"] == "worse"], []
    if cells:
        top = cells[0]
        sentences.append(
            f"For {top['label']}, {model}'s {top['wording']} is worse than {top['dimension']} and "
            f"{top['other_dimension']} explain: {_figures(top, 'expected', 'expected')}."
            + _more(cells, "intersection")
        )
    if worse:
        top = worse[0]
        sentences.append(
            f"On {counted(top['images'], 'image')} that look alike, {model}'s {top['wording']} is "
            f"worse: {_figures(top, 'other', 'for the rest')}. That is the slice {top['slice']} "
            f"(a hint: {top['description']})." + _more(worse, "slice")
        )
    elif not dimensions_in_order(database):
        sentences.append(
            f"Of {counted(slices[0]['tests'], 'slice')} tried, none is surely worse than the rest "
            f"in {model}'s {slices[0]['wording']}."
            if slices
            else f"There is no group, and too little evidence to try any slice for {model}."
        )
    return sentences


def _rows(database: Database, table: str, model: str) -> list[Record]:
    """Each with all that is known of its metric."""
    metrics = {each["metric"]: each for each in model_metrics(database, model)}
    rows = records(database, f"from {table} where model = ? and prompt = 'default'", model)
    return [metrics[row["metric"]] | row for row in rows]


def _figures(row: Record, other: str, words: str) -> str:
    show, change = formats(row)
    return (
        f"{show(row['estimate'])} against {show(row[other])} {words}, a difference of "
        f"{change(row['difference'])}{' points' * row['is_percent']} ({span(row, change)})"
    )


def _more(rows: list[Record], noun: str) -> str:
    return f" The report has {counted(len(rows) - 1, f'more {noun}')}." * (len(rows) > 1)
