"""One predicted label for each image."""

from collections.abc import Collection, Sequence

from gaplens.base.errors import InputError, counted, section_of, some
from gaplens.data.columns import Table
from gaplens.data.label_finder import label_finder
from gaplens.data.labels import class_vectors, hot_classes
from gaplens.data.numerals import is_fraction, number_of
from gaplens.models.model import Rows, WithOneLabel
from gaplens.models.shared.imported import Imported, by_image, open_table
from gaplens.models.shared.mapped import Mapped
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import PREDICTIONS
from gaplens.tasks.classification.labels import prediction_rows

_NAMES = ["prediction", "predicted", "predicted_label", "pred", "y_pred"]


class Predictions(Imported, Mapped, WithOneLabel):
    predictions: str
    class_numbers: bool | None = None

    yields = PREDICTIONS
    gives_one_label = True

    def read(self, audit: AuditPlan, name: str) -> Rows:
        table = open_table(audit, name, {"prediction": _NAMES})
        topics = audit.catalog.labels
        said, classes = _said(table, name, topics), audit.catalog.classes
        has_own_classes = self.label_map or self.classes
        are_numbers = not has_own_classes and self._are_class_numbers(table, name, said, classes)
        if are_numbers:
            said = [text and classes[int(text)] for text in said]
        labels = list(map(label_finder(topics, said), said))
        _refuse_fractions(table, name, labels, topics)
        found = by_image(audit, name, table, labels)
        slip = ', or set `columns = { prediction = "yours" }`'
        rows, notes = prediction_rows(audit, name, found, f"in {table.sheet.location}", slip)
        if are_numbers:
            notes.append(
                f"The predictions of {name} were read as the catalog's class numbers: 0 is "
                f"{classes[0]!r}, and so on."
            )
        return rows, table.sheet.notes + notes

    def _are_class_numbers(
        self, table: Table, name: str, said: Sequence[str], classes: Sequence[str]
    ) -> bool:
        by_number = {str(at): label for at, label in enumerate(classes)}
        given, location = set(said) - {""}, table.sheet.location
        beyond = sorted(given - by_number.keys())
        if self.class_numbers and (beyond or not classes):
            raise InputError(
                f"{section_of(name)} has `class_numbers = true`, but the catalog's files number "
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
                f"true` for numbers, or `false` for names, under {section_of(name)}."
            )
        return True


def _said(table: Table, name: str, topics: Collection[str]) -> list[str]:
    """Cleaned as labels are. A placeholder is blank, unless a class has that name."""
    clean = label_finder([])
    typed, values = map(clean, table.column("prediction")), table.values("prediction")
    vectors = class_vectors(values, None)
    if vectors is None:
        return [t if t in topics else clean(v) for t, v in zip(typed, values, strict=True)]
    said = []
    for row, vector in zip(table.row_numbers, vectors, strict=True):
        if (classes := hot_classes(vector)) is None:
            raise _not_labels(table, name, row, f"[{some(vector)}]")
        if classes[1:]:
            raise InputError(
                f"{table.sheet.location}, row {row} predicts the classes {some(classes)}. Give "
                "each image one prediction."
            )
        said.append("".join(classes))
    return said


def _refuse_fractions(
    table: Table, name: str, labels: Sequence[str], topics: Collection[str]
) -> None:
    """Probabilities of exactly 0 and 1 pass for labels, and all the others would count as wrong."""
    given = set(labels)
    has_words = any(number_of(label) is None for label in given.intersection(topics))
    if has_words or any(map(is_fraction, topics)):
        return
    fractions = {text for text in given.difference(topics) if is_fraction(text.replace(",", "."))}
    for row, label in zip(table.row_numbers, labels, strict=True):
        if label in fractions:
            raise _not_labels(table, name, row, label)


def _not_labels(table: Table, name: str, row: int, text: str) -> InputError:
    return InputError(
        f"{table.sheet.location}, row {row}: the prediction {text} is no label. These are "
        f"probabilities or scores. Give the file as `probabilities` under {section_of(name)}, or "
        "with --model probabilities:FILE."
    )
