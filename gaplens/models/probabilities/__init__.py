"""A probability, or another score, for each image and label."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from embeddings.models.imagenet import may_have_background
from gaplens.base.errors import InputError, counted, some, suggest
from gaplens.base.values import as_lists, has_names
from gaplens.data.columns import Table
from gaplens.data.names import label_finder
from gaplens.models.job import Job
from gaplens.models.outputs import (
    Activation,
    Block,
    ClassScores,
    Output,
    ScoredClasses,
    TopicScores,
)
from gaplens.models.probabilities.all_classes import read_all_classes
from gaplens.models.probabilities.cells import (
    Grid,
    are_probabilities,
    is_one_enough,
    unmatched_note,
    unscored_topics,
)
from gaplens.models.probabilities.headings import WORDS, label_namer, readings, says_logit
from gaplens.models.probabilities.logits import activated, look_like_logits
from gaplens.models.probabilities.long import is_long, read_long
from gaplens.models.probabilities.wide import (
    best_family,
    column_of_one_label,
    family_columns,
    holds_vectors,
    read_vectors,
    read_wide,
    refuse_truth,
)
from gaplens.models.shared.background import ambiguous_number
from gaplens.models.shared.class_scores import as_given, topic_rows
from gaplens.models.shared.imported import Imported, chosen_ids, is_one_label_each, open_table
from gaplens.models.shared.mapped import Mapped, scored_classes
from gaplens.models.shared.thresholds import Thresholded, require_probability_threshold

if TYPE_CHECKING:
    import pandas as pd

_ROLES = {"topic": ["topic", "class", "category", "label"], "probability": WORDS}


class Probabilities(Imported, Mapped, Thresholded):
    probabilities: str
    is_probability: bool | None = None
    activation: Activation | None = None

    column = "probability"
    gives = (TopicScores, ScoredClasses)

    @classmethod
    def suits(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> bool:
        return not is_one_label_each(values, truth)

    @classmethod
    def as_file(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> "pd.DataFrame":
        """Columns that are named for labels stay. Those of a matrix become one list for each row,
        which is read in the order of the classes."""
        if values.shape[1] > 1:
            return values if has_names(values) else as_lists(values, cls.column)
        clean, labels = label_finder([]), truth.iloc[:, 0].astype(str).unique()
        is_label = has_names(values) and clean(values.columns[0]) in map(clean, labels)
        return values if is_label else super().as_file(values, truth)

    @classmethod
    def classes_in(cls, values: "pd.DataFrame") -> list[str]:
        return list(map(str, values.columns)) if values.shape[1] > 1 else []

    @property
    def recorded_settings(self) -> dict[str, Any]:
        own = self.model_dump(include={"threshold", "is_probability"}, exclude_none=True)
        return super().recorded_settings | own

    def read(self, job: Job) -> Output:
        has_own_classes = self.label_map or self.classes or self.first_class is not None
        return self._read_classes(job) if has_own_classes else self._read_topics(job)

    def _read_classes(self, job: Job) -> ScoredClasses:
        """The file has the model's own classes, which the settings map to topics."""
        table, stated = open_table(job, _ROLES, optional=_ROLES), self.class_names(job)
        grid = read_all_classes(table, chosen_ids(job, table), stated)
        block, is_probability, notes = self._scores(job, grid, range(len(grid.labels)))
        scores = as_given(lambda: [block], len(grid.labels))
        if not is_probability:
            scores = scores._replace(is_probability=False, are_exclusive=False)
        mapped = scored_classes(job, grid.labels, is_ordered=bool(stated))
        notes = [*table.sheet.notes, *grid.notes, *mapped.notes, *notes]
        return ScoredClasses(scores, mapped.by_topic, notes=notes)

    def _read_topics(self, job: Job) -> TopicScores | ScoredClasses:
        """The file names its scores for the catalog's labels. It may have further classes."""
        labels = self._named_labels(job)
        table = open_table(job, {key: [key] for key in labels} | _ROLES, optional=_ROLES)
        named = {label: table.positions[key] for key, label in labels.items()}
        grid = self._grid(job, table, named)
        if _may_be_off_by_one(job, table, grid):
            raise ambiguous_number(job.section, int(job.catalog.topics[0]))
        found = list(map(label_finder(job.catalog.topics, grid.labels), grid.labels))
        topics = set(job.scope.topics)
        if twice := [label for label, n in Counter(found).items() if n > 1 and label in topics]:
            raise InputError(f"{job.name} gives two probabilities of {twice[0]!r}. Give one.")
        kept = [at for at, label in enumerate(found) if label in topics]
        (ids, scores), is_probability, notes = self._scores(job, grid, kept)
        notes = [*table.sheet.notes, *grid.notes, *notes]
        others = [name for at, name in enumerate(grid.labels) if found[at] not in topics]
        if others and job.scope.are_labels_exclusive:
            notes.append(
                f"{job.name} has {counted(len(others), 'class')} that the audit has no "
                f"label for: {some(map(repr, others))}. So top1 chooses among the audit's labels "
                "only, and open_top1 among all classes. Remove from the file any that is no class."
            )
            block = ids, np.where(np.isfinite(scores), scores, -np.inf)  # a blank never wins
            # No topic has several classes, so none are added up.
            classes = ClassScores(lambda: [block], scores.shape[1], "none", is_probability, False)
            return ScoredClasses(classes, {found[at]: [at] for at in kept}, notes=notes)
        if is_probability:
            require_probability_threshold(job)
        rows = topic_rows(ids, [found[at] for at in kept], scores[:, kept], is_probability)
        return TopicScores(rows, notes=notes + unmatched_note(job, others, "class"))

    def _scores(
        self, job: Job, grid: Grid, columns: Sequence[int]
    ) -> tuple[Block, bool, list[str]]:
        """The rows that have a score in each of these columns, after any activation; whether those
        scores are probabilities; and notes."""
        block, stated, notes = grid.whole_rows(job, columns), self.is_probability, []
        are_named = all(map(says_logit, grid.headings))
        activation = self.activation or "none"
        are_rivals = job.scope.are_labels_exclusive and len(columns) > 1
        if (
            are_rivals
            and not (self.activation or stated)
            and (are_named or (stated is None and look_like_logits(block[1][:, columns], grid)))
        ):
            self._refuse_unclear_threshold(job)
            activation = "softmax"
            notes = [
                f"The scores of {job.name} were taken for logits, and put through a softmax. "
                f'`activation = "none"` under {job.section} keeps them.'
            ]
        if activation == "softmax" and np.isfinite(grid.scores).sum(axis=1).max(initial=0) == 1:
            raise InputError(
                f"{job.name} has one number for each image, and a softmax needs several. Set "
                f'`activation = "sigmoid"` under {job.section}.'
            )
        if activation != "none":
            block = activated(grid, activation).whole_rows(job, columns)
        elif are_named and stated is None:
            stated = False
        is_probability, more = are_probabilities(job, block[1][:, columns], stated)
        return block, is_probability, notes + more

    def _refuse_unclear_threshold(self, job: Job) -> None:
        if isinstance(self.threshold, float | int | str):
            raise InputError(
                f"{job.name} gives logits, so its `threshold` may be a logit or a probability. "
                f'Under {job.section}, set `activation = "softmax"` and give a probability. Or set '
                '`activation = "none"` if each class\'s score stands on its own.'
            )

    def _named_labels(self, job: Job) -> dict[str, str]:
        """The label that each key of `columns` means, unless it is a role."""
        keys = [key for key in self.columns if key not in {"image_id", *_ROLES}]
        labels = dict(zip(keys, map(label_namer(job.catalog, keys), keys), strict=True))
        known = job.catalog.labels.union(job.catalog.topics)
        for key, label in labels.items():
            if label not in known:
                raise InputError(
                    f"{job.section} columns: {key!r} is neither a label nor a role. "
                    + suggest(key, [*known, "image_id", *_ROLES])
                )
        return labels

    def _grid(self, job: Job, table: Table, named: dict[str, int]) -> Grid:
        """Works out the file's layout, and reads it. `named` has the position of each label's
        column that the user named."""
        ids = chosen_ids(job, table)
        if "topic" in self.columns:
            table.require(["probability"], "Name it beside `topic`, as {role}.")
            return read_long(job, table, ids)
        if not unscored_topics(job.scope, named):
            return read_wide(job, table, ids, named)
        family = None if "probability" in self.columns else best_family(job, table, named)
        is_sure = family and (family.word or family.is_graded)
        if "probability" in table.positions and not (named or is_sure):
            if holds_vectors(table):
                return read_vectors(job, table, ids)
            if "topic" in table.positions and (not is_one_enough(job.scope) or is_long(table, ids)):
                return read_long(job, table, ids)
            if is_one_enough(job.scope):
                return read_wide(job, table, ids, column_of_one_label(job, table))
        found = family_columns(table, family) if family else {}
        if found and not is_sure:
            refuse_truth(job, table, found)
        return read_wide(job, table, ids, found | named)


def _may_be_off_by_one(job: Job, table: Table, grid: Grid) -> bool:
    """Whether the catalog's labels may be ImageNet's numbers, and the file's 1,001 numbered classes
    may start with a background class."""
    if not all(topic.isdecimal() and int(topic) < 1000 for topic in job.catalog.topics):
        return False
    names = {*grid.labels, *(name for each in table.sheet.header for _, name in readings(each))}
    return may_have_background([name for name in names if name.isdecimal()])
