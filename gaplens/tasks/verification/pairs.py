"""A catalog whose rows are pairs of photos: who is in each, and whether that is one person."""

import json
from collections.abc import Iterator, Sequence

from gaplens.base.errors import InputError, counted
from gaplens.config import Dataset
from gaplens.data.clusters import names_people
from gaplens.data.columns import PAIR_ID_NAMES, Table, cluster_columns, plain_name
from gaplens.data.entry import Entry
from gaplens.data.files import as_text
from gaplens.data.names import one_spelling
from gaplens.tasks.multi_label.answers import Answers

SAME = "same"
_PEOPLE = ["the first person", "the second person"]
_LABEL_NAMES = ["same", "is_same", "same_person", "mated", "genuine", "label"]
_WORDS = {
    **dict.fromkeys(["same", "genuine", "mated", "match"], "1"),
    **dict.fromkeys(["different", "impostor", "imposter", "non-mated", "non-match"], "0"),
}
_NAME_THEM = 'Name the two under [dataset.columns]: cluster = ["person_1", "person_2"].'


def add_pair_roles(table: Table, dataset: Dataset, mapped: Sequence[str]) -> None:
    if "image_id" not in mapped:
        table.add_roles({"image_id": PAIR_ID_NAMES})
    if "topics" not in mapped:
        table.positions.pop("topics", None)
        table.add_roles({"topics": _LABEL_NAMES})
    named = cluster_columns(dataset.columns)
    two_people = named or _two_people(table.sheet.header)
    for at, role in enumerate([] if "household" in mapped else _PEOPLE):
        table.add_roles({role: [two_people[at]]})
    if named or "topics" not in table.positions or table.positions.keys() & _PEOPLE:
        table.require(["topics"] if "household" in mapped else _PEOPLE, _NAME_THEM)


def _two_people(header: Sequence[str]) -> list[str]:
    """The columns such as `subject_1` and `subject_2`, or `Patient ID A` and `Patient ID B`."""
    names = list(map(plain_name, header))
    for name in names:
        for first, second in [("1", "2"), ("a", "b")]:
            stem, mark, rest = name.rpartition(first)
            if mark and names_people(stem + rest) and stem + second + rest in names:
                return [name, stem + second + rest]
    return ["person_1", "person_2"]


def read_pairs(entries: Sequence[Entry], tables: Sequence[Table], is_independent: bool) -> Answers:
    """Gives each entry its people, who are its cluster unless the pairs are independent. Returns
    whether each shows one person."""
    if any(_PEOPLE[0] in table.positions for table in tables):
        names = one_spelling([n for role in _PEOPLE for table in tables for n in table.names(role)])
        for entry, one, other in zip(entries, names, names[len(entries) :], strict=False):
            if one and other:
                entry.person_1, entry.person_2 = one, other
                entry.place = json.dumps(sorted({one, other}), ensure_ascii=False)
            else:
                entry.fault = entry.fault or "one of the two people is blank"
    cells = [
        _WORDS.get(as_text(cell).casefold(), cell) if "topics" in table.positions else ...
        for table in tables
        for cell in table.values("topics")
    ]
    pairs = zip(entries, cells, strict=True)
    answers = [int(e.person_1 == e.person_2) if cell is ... else cell for e, cell in pairs]
    if is_independent:
        for entry in entries:
            entry.person_1, entry.person_2, entry.place = None, None, ""
    return {SAME: answers}


def check_pairs(entries: Sequence[Entry], location: str) -> Iterator[str]:
    """Yields notes."""
    known = [entry for entry in entries if entry.is_usable and not entry.unknown_topics]
    if known and len({bool(entry.topics) for entry in known}) == 1:
        kind = "one person" if known[0].topics else "two people"
        yield f"Every pair shows {kind}, so only one kind of error can be measured."
    named = [entry for entry in known if entry.person_1]
    odd = [entry for entry in named if (entry.person_1 == entry.person_2) != bool(entry.topics)]
    if not odd:
        return
    found = (
        f"the label and the two people disagree in {counted(len(odd), 'pair')}, such as "
        f"{odd[0].file}, row {odd[0].file_row}"
    )
    if 4 * len(odd) > len(named):
        raise InputError(
            f"{location}: {found}. The label must be 1 for one person and 0 for two, and the "
            "columns of `cluster` must name people, not photos."
        )
    yield f"The label was believed where {found}."
