"""One prediction for each image: a label, a number, or an answer in free text."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError, counted, some
from gaplens.base.iterables import grouped
from gaplens.data.columns import Table
from gaplens.data.files import as_text, distinct_cells
from gaplens.data.labels import class_vectors, hot_classes
from gaplens.data.names import label_finder
from gaplens.data.numerals import is_fraction, number_of
from gaplens.models.job import Job
from gaplens.models.outputs import Labels, Numbers, Output
from gaplens.models.shared.imported import Imported, by_image, is_one_label_each, open_table
from gaplens.models.shared.mapped import Mapped
from gaplens.models.shared.numbers import read_predicted_numbers
from gaplens.models.shared.texts import Texts, read_texts
from gaplens.models.shared.thresholds import Thresholded

if TYPE_CHECKING:
    import pandas as pd

_NAMES = ["prediction", "predicted", "predicted_label", "pred", "y_pred"]


class Predictions(Imported, Mapped, Thresholded):
    predictions: str
    other_classes: bool | None = None  # whether it chooses among more than the audit's topics
    class_numbers: bool | None = None

    column = _NAMES[0]
    gives = (Labels, Numbers, Texts)

    @classmethod
    def suits(cls, values: "pd.DataFrame", truth: "pd.DataFrame") -> bool:
        return is_one_label_each(values, truth)

    def read(self, job: Job) -> Output:
        if Numbers in job.wanted:
            return read_predicted_numbers(job, _NAMES)
        if Texts in job.wanted:
            self._refuse_settings_of_labels(job)
            return read_texts(job, _NAMES)
        return self._labels(job)

    def _refuse_settings_of_labels(self, job: Job) -> None:
        usable = {"predictions", *Imported.model_fields}
        if unusable := sorted(self.model_fields_set - usable):
            raise InputError(
                f"{job.section} has {some(f'`{name}`' for name in unusable)}, but an open answer "
                "is text, with no classes or scores. Remove that."
            )

    def _labels(self, job: Job) -> Labels:
        if self.threshold is not None:
            raise InputError(
                f"{job.section} has a `threshold`, but predicted labels have no score to cut. "
                "Remove it, or give the model's scores as `probabilities`."
            )
        table = open_table(job, {"prediction": _NAMES})
        _refuse_classes_told_by_case(job, table)
        topics = job.catalog.labels
        texts, classes = _predictions(job, table, topics), job.catalog.classes
        has_own_classes = self.label_map or self.classes
        are_numbers = not has_own_classes and self._are_class_numbers(job, table, texts, classes)
        if are_numbers:
            texts = [text and classes[int(text)] for text in texts]
        labels = list(map(label_finder(topics, texts), texts))
        _refuse_fractions(job, table, labels, topics)
        found = by_image(job, table, labels)
        notes = [*table.sheet.notes]
        if are_numbers:
            notes.append(
                f"The predictions of {job.name} were read as the catalog's class numbers: 0 is "
                f"{classes[0]!r}, and so on."
            )
        remedy = ', or set `columns = { prediction = "yours" }`'
        return Labels(found, f"in {table.sheet.location}", remedy, self.other_classes, notes=notes)

    def _are_class_numbers(
        self, job: Job, table: Table, texts: Sequence[str], classes: Sequence[str]
    ) -> bool:
        by_number = {str(at): label for at, label in enumerate(classes)}
        given, location = set(texts) - {""}, table.sheet.location
        beyond = sorted(given - by_number.keys())
        if self.class_numbers and (beyond or not classes):
            raise InputError(
                f"{job.section} has `class_numbers = true`, but the catalog's files number "
                f"{counted(len(classes), 'class', 'classes')} from 0, and {location} has "
                f"{some(map(repr, beyond))}. Remove the setting, or correct the predictions."
            )
        if self.class_numbers is not None:
            return self.class_numbers
        is_named = table.heading("prediction") in table.sheet.classes
        if beyond or is_named or all(by_number[text] == text for text in given):
            return False
        if not given.isdisjoint(classes):
            text = min(text for text in given if by_number[text] != text)
            raise InputError(
                f"{location}: are its predictions the names of classes, or their numbers? In the "
                f"catalog, class number {text} is named {by_number[text]!r}. Set `class_numbers = "
                f"true` for numbers, or `false` for names, under {job.section}."
            )
        return True


def _refuse_classes_told_by_case(job: Job, table: Table) -> None:
    """Labels are compared in any letter case. So if arrays of the truth and of predictions both use
    two spellings of one, as for the characters `a` and `A`, their errors would be hidden."""
    dataset = job.scope.dataset
    if not (catalog := job.files.sheets.get(dataset.catalog[0])):
        return
    truth = catalog.columns[catalog.header.index(str(dataset.columns["topics"]))]
    known, said = ({*map(as_text, distinct_cells(c))} for c in (truth, table.column("prediction")))
    for spellings in grouped((text.casefold(), text) for text in sorted(known & said)).values():
        if spellings[1:]:
            raise InputError(
                f"The labels {some(map(repr, spellings))} differ only in letter case, which "
                "gaplens ignores. If they are different classes, give them other names or "
                "numbers. Otherwise, spell them alike."
            )


def _predictions(job: Job, table: Table, topics: Collection[str]) -> list[str]:
    """Each row's prediction, cleaned as labels are. A placeholder such as "n/a" becomes blank,
    unless a class has that name."""
    clean = label_finder([])
    typed, values = map(clean, table.column("prediction")), table.values("prediction")
    vectors = class_vectors(values, None)
    if vectors is None:
        return [t if t in topics else clean(v) for t, v in zip(typed, values, strict=True)]
    texts = []
    for row, vector in zip(table.row_numbers, vectors, strict=True):
        if (classes := hot_classes(vector)) is None:
            raise _not_labels(job, table, row, f"[{some(vector)}]")
        if classes[1:]:
            raise InputError(
                f"{table.sheet.location}, row {row} predicts the classes {some(classes)}. Give "
                "each image one prediction."
            )
        texts.append("".join(classes))
    return texts


def _refuse_fractions(
    job: Job, table: Table, labels: Sequence[str], topics: Collection[str]
) -> None:
    """Refuses probabilities. Those of exactly 0 and 1 would look like labels, and all others would
    count as wrong predictions."""
    given = set(labels)
    has_words = any(number_of(label) is None for label in given.intersection(topics))
    if has_words or any(map(is_fraction, topics)):
        return
    fractions = {text for text in given.difference(topics) if is_fraction(text.replace(",", "."))}
    for row, label in zip(table.row_numbers, labels, strict=True):
        if label in fractions:
            raise _not_labels(job, table, row, label)


def _not_labels(job: Job, table: Table, row: int, text: str) -> InputError:
    return InputError(
        f"{table.sheet.location}, row {row}: the prediction {text} is no label. These are "
        f"probabilities or scores. Give the file as `probabilities` under {job.section}, or "
        "with --model probabilities:FILE."
    )
