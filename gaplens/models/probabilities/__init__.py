"""A probability, or another score, for each image and label."""

from typing import Any

import numpy as np

from gaplens.base.errors import InputError, section_of, suggest
from gaplens.data.columns import Table
from gaplens.models.model import Rows, Thresholded
from gaplens.models.probabilities.all_classes import read_all_classes
from gaplens.models.probabilities.cells import Grid
from gaplens.models.probabilities.headings import WORDS, label_namer, readings
from gaplens.models.probabilities.long import is_long, read_long
from gaplens.models.probabilities.one_column import column_of_one_label, holds_vectors, read_vectors
from gaplens.models.probabilities.wide import best_family, family_columns, read_wide, refuse_truth
from gaplens.models.shared.class_scores import as_given, class_results
from gaplens.models.shared.imported import Imported, chosen_ids, open_table
from gaplens.models.shared.mapped import Mapped, scored_classes
from gaplens.models.shared.topic_scores import (
    are_probabilities,
    is_one_enough,
    probability_rows,
    unscored_topics,
)
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import CLASS_RANKS, PROBABILITIES, Results
from gaplens.steps.sources import evaluated_ids

_ROLES = {"topic": ["topic", "class", "category", "label"], "probability": WORDS}


class Probabilities(Imported, Mapped, Thresholded):
    probabilities: str
    is_probability: bool | None = None

    yields = PROBABILITIES
    also_yields = (CLASS_RANKS,)

    @property
    def recorded_settings(self) -> dict[str, Any]:
        own = self.model_dump(include={"threshold", "is_probability"}, exclude_none=True)
        return super().recorded_settings | own

    def read_all(self, audit: AuditPlan, name: str) -> Results:
        if not (self.label_map or self.classes):
            return super().read_all(audit, name)
        table, stated = (
            open_table(audit, name, _ROLES, optional=_ROLES),
            self.class_names(audit, name),
        )
        grid = read_all_classes(table, chosen_ids(audit, name, table), stated)
        is_whole, needed = np.isfinite(grid.scores).all(axis=1), evaluated_ids(audit)
        for row in map(int, np.flatnonzero(~is_whole)):
            if grid.ids[row] in needed:
                raise InputError(grid.lacks(row, int(np.isfinite(grid.scores[row]).argmin())))
        block = [grid.ids[row] for row in np.flatnonzero(is_whole)], grid.scores[is_whole]
        is_probability, notes = are_probabilities(name, block[1], self._is_probability(grid))
        scores = as_given(lambda: [block], len(grid.labels))
        if not is_probability:
            scores = scores._replace(is_probability=False, are_exclusive=False)
        mapped = scored_classes(audit, name, grid.labels, is_ordered=bool(stated))
        notes = [*table.sheet.notes, *grid.notes, *mapped.notes, *notes]
        return class_results(audit, scores, mapped._replace(notes=notes))

    def read(self, audit: AuditPlan, name: str) -> Rows:
        labels = self._named_labels(audit, name)
        table = open_table(audit, name, {key: [key] for key in labels} | _ROLES, optional=_ROLES)
        named = {label: table.positions[key] for key, label in labels.items()}
        grid = self._grid(audit, name, table, named)
        rows, notes = probability_rows(
            audit, name, grid.ids, grid.labels, grid.scores, self._is_probability(grid), grid.lacks
        )
        return rows, table.sheet.notes + grid.notes + notes

    def _is_probability(self, grid: Grid) -> bool | None:
        if self.is_probability is None and all(map(_says_logit, grid.headings)):
            return False
        return self.is_probability

    def _named_labels(self, audit: AuditPlan, name: str) -> dict[str, str]:
        """The label that each key of `columns` means, unless it is a role."""
        keys = [key for key in self.columns if key not in {"image_id", *_ROLES}]
        labels = dict(zip(keys, map(label_namer(audit.catalog, keys), keys), strict=True))
        known = audit.catalog.labels.union(audit.catalog.topics)
        for key, label in labels.items():
            if label not in known:
                raise InputError(
                    f"{section_of(name)} columns: {key!r} is neither a label nor a role. "
                    + suggest(key, [*known, "image_id", *_ROLES])
                )
        return labels

    def _grid(self, audit: AuditPlan, name: str, table: Table, named: dict[str, int]) -> Grid:
        ids = chosen_ids(audit, name, table)
        if "topic" in self.columns:
            table.require(["probability"], "Name it beside `topic`, as {role}.")
            return read_long(audit, table, ids)
        if not unscored_topics(audit, named):
            return read_wide(audit, name, table, ids, named)
        family = None if "probability" in self.columns else best_family(audit, table, named)
        is_sure = family and (family.word or family.is_graded)
        if "probability" in table.positions and not (named or is_sure):
            if holds_vectors(table):
                return read_vectors(audit, name, table, ids)
            if "topic" in table.positions and (not is_one_enough(audit) or is_long(table, ids)):
                return read_long(audit, table, ids)
            if is_one_enough(audit):
                return read_wide(audit, name, table, ids, column_of_one_label(audit, name, table))
        found = family_columns(table, family) if family else {}
        if found and not is_sure:
            refuse_truth(name, table, found)
        return read_wide(audit, name, table, ids, found | named)


def _says_logit(heading: str) -> bool:
    return any((word or name).casefold() in ("logit", "logits") for word, name in readings(heading))
