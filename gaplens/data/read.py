"""From files to entries. A bad row is kept, with its fault; a bad file stops the run."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.files import Photo
from gaplens.base.errors import InputError, some
from gaplens.config import Dataset, Group
from gaplens.data.clusters import find_cluster, has_no_clusters
from gaplens.data.columns import Table, plain_name, role_of
from gaplens.data.countries import fill_regions, merge_countries
from gaplens.data.entry import Entry
from gaplens.data.exclusions import exclude_listed
from gaplens.data.files import ListedClasses, as_text, locate
from gaplens.data.grouping import Grouping, find_grouping
from gaplens.data.incomes import (
    drop_text_incomes,
    drop_unasked_incomes,
    is_like_dollar_street,
    settle_unread_incomes,
)
from gaplens.data.joined import join_column
from gaplens.data.labels import decode_one_hot, no_label_note, numbered_classes
from gaplens.data.layout import open_tables, own_groups, task_of
from gaplens.data.levels import (
    axis_values,
    check_levels,
    order_notes,
    possible_groups,
    read_levels,
    take_stored_orders,
)
from gaplens.data.links import check_tokens, query_notes
from gaplens.data.names import lookalike_note, one_spelling, run_together_note
from gaplens.data.numbers import check_currencies
from gaplens.data.numerals import same_number_note
from gaplens.data.paper import COLUMNS, INCOME_BINS, cluster_noun
from gaplens.data.regrouping import find_references, regroup
from gaplens.data.rows import mark_repeats, other_ids, read_entries, unchosen_ids
from gaplens.data.sample import choose_sample
from gaplens.tasks.detection.coco.tables import Scenes, open_scenes, with_size_bins
from gaplens.tasks.detection.coco.truth import Truth
from gaplens.tasks.detection.coco.units import photo_dimensions, settle_photos
from gaplens.tasks.multi_label.labels import (
    find_answers,
    multi_label_notes,
    settle_labels,
    with_separator,
)
from gaplens.tasks.verification.pairs import check_pairs, read_pairs

MAX_TOPICS = 5_000
MAX_LABEL_LENGTH = 200
NO_LABEL = "(no label)"
_REGION = Group(column="region")


class CatalogRequest(NamedTuple):
    dataset: Dataset
    base: str  # the folder that relative paths start from
    seed: int
    needs_photos: bool
    groups: Mapping[str, Group] | None = None
    needs_labels: bool = True
    needs_groups: bool = True


@dataclass
class Catalog:
    entries: list[Entry]
    notes: list[str]
    grouping: Grouping = field(default_factory=Grouping)
    has_households: bool = True  # else any clusters are of another kind, and may span countries
    task: ListedClasses | None = None  # where the dataset lists its classes
    has_filled_regions: bool = False
    classes: list[str] = field(
        default_factory=list
    )  # by their numbers, where the files store those
    unchosen_ids: set[str] = field(default_factory=set)  # of the rows that `where` removed
    other_ids: dict[str, list[str]] = field(default_factory=dict)  # by column, one for each entry
    asked_topics: list[str] = field(default_factory=list)  # those with a yes or no for each image
    scenes: Scenes | None = None  # where the entries are a COCO file's annotations
    photo_entries: list[Entry] = field(default_factory=list)  # that file's photos
    is_like_dollar_street: bool = False
    found_cluster: str | None = None  # the column, where the user named none

    @cached_property
    def table(self) -> pa.Table:
        """Every row, in the order in which dbt's `catalog_row` numbers them."""
        text, texts = pa.string(), pa.list_(pa.string())
        kinds = {"image_id": text, "file": text, "file_row": pa.int64(), "is_usable": pa.bool_()}
        kinds |= {"topics": texts, "unknown_topics": texts}
        return pa.table({n: pa.array(map(attrgetter(n), self.rows), k) for n, k in kinds.items()})

    @property
    def units(self) -> pa.Table:
        """The rows that get judged, usable or not. They come first in `table`."""
        return self.table[: len(self.entries)]

    @cached_property
    def usable_units(self) -> pa.Table:
        return self.units.filter(pc.field("is_usable"))

    @cached_property
    def photos(self) -> dict[str, Photo]:
        """The photo of each usable row that has one, by image id."""
        return {e.image_id: e.photo for e in self.rows if e.photo and e.is_usable}

    @property
    def usable_photo_ids(self) -> list[str]:
        """Of a COCO file's photos."""
        return [entry.image_id for entry in self.usable_photos]

    @property
    def listed_classes(self) -> ListedClasses | None:
        """Where the dataset itself lists all of its classes."""
        return self.task

    @property
    def countries(self) -> set[str]:
        """Of every unit, usable or not."""
        return {entry.country or "" for entry in self.entries}

    @property
    def has_incomes(self) -> bool:
        return any(entry.income is not None for entry in self.usable)

    @property
    def is_sample(self) -> bool:
        return any(entry.is_outside_sample for entry in self.entries)

    @property
    def cluster_noun(self) -> str:
        return cluster_noun(self)

    @cached_property
    def rows_hash(self) -> str:
        """Changes when a row moves, names another photo, or is left out for another reason."""
        names = ["image_id", "file", "file_row", "photo", "fault", "is_outside_sample", "exclusion"]
        columns = (list(map(attrgetter(name), self.rows)) for name in names)
        brief = [each[:1] if each == each[:1] * len(each) else each for each in columns]
        return hashlib.sha256(repr(brief).encode(errors="backslashreplace")).hexdigest()

    def sources(self) -> dict[str, pa.Table]:
        """The catalog as the tables that dbt reads, by the name of each source."""
        from gaplens.data.group_tables import grouping_tables
        from gaplens.tasks.detection.annotated import annotated_tables

        kinds = {"image_id": pa.string(), "file": pa.string(), "file_row": pa.int64(), **COLUMNS}
        kinds |= {"person_1": pa.string(), "person_2": pa.string()}
        columns = {n: pa.array(list(map(attrgetter(n), self.entries)), k) for n, k in kinds.items()}

        def pairs(column: str) -> pa.Table:
            lists = self.usable_units[column].combine_chunks()
            ids = self.usable_units["image_id"].take(pc.list_parent_indices(lists))
            return pa.table({"image_id": ids, "topic": lists.flatten()})

        return {
            "catalog": pa.table({"catalog_row": pa.array(range(len(self.entries))), **columns}),
            "labels": pairs("topics"),
            "unknown_labels": pairs("unknown_topics"),
            **grouping_tables(self),
            **annotated_tables(self),
        }

    @property
    def truth(self) -> Truth:
        assert self.scenes
        return self.scenes.truth

    @property
    def photo_dimensions(self) -> list[str]:
        return photo_dimensions(self.scenes, self.grouping) if self.scenes else []

    @cached_property
    def rows(self) -> list[Entry]:
        """All that have groups, in the order in which dbt's `catalog_row` numbers them."""
        return self.entries + self.photo_entries

    @cached_property
    def usable_photos(self) -> list[Entry]:
        return [entry for entry in self.photo_entries if entry.is_usable]

    @cached_property
    def usable(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_usable]

    @cached_property
    def labels(self) -> frozenset[str]:
        """Of every row, whether it is usable or not."""
        return frozenset(topic for entry in self.entries for topic in entry.topics)

    @cached_property
    def topics(self) -> list[str]:
        """A listed class competes even where it has no image."""
        labels = {topic for entry in self.usable for topic in entry.topics}
        labels.update(self.asked_topics)
        return sorted(labels.union(self.task.wordings if self.task else []))

    @cached_property
    def has_countries(self) -> bool:
        return any(entry.country for entry in self.usable)

    @cached_property
    def content_hash(self) -> str:
        """Of what the files say, so that it does not change with the country library."""
        is_filled = self.has_filled_regions
        entries = (replace(e, region=None) if is_filled and e.region else e for e in self.rows)
        facts = sorted(json.dumps(entry.facts + entry.groups) for entry in entries)
        if self.scenes:
            shapes = ((*a[:5], a.fields.get("segmentation")) for a in self.truth.annotations)
            facts += [*map(repr, shapes), repr([*map(self.truth.size_of, self.truth.images)])]
            facts.append(repr(self.truth.topics))
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()


def read_catalog(
    dataset: Dataset,
    base: str,
    seed: int,
    needs_photos: bool,
    groups: Mapping[str, Group] | None = None,
    needs_labels: bool = True,
    needs_groups: bool = True,
) -> Catalog:
    groups = groups or {}
    scenes = open_scenes(dataset, base, groups) if (dataset.task == "detection") else None
    if scenes:
        tables, groups = scenes.tables, with_size_bins(groups, scenes)
    else:
        tables = open_tables(dataset, base, needs_photos, groups, needs_labels)
    has_income_column = any("income" in table.positions for table in tables)
    income_notes = drop_text_incomes(tables) + drop_unasked_incomes(tables, dataset, groups)
    groups = groups or own_groups(tables)
    found_cluster, notes = find_cluster(tables, dataset)
    roles = {role for table in tables for role in table.positions}
    # With no group of the user's, the audit is about countries.
    required = set() if groups else roles & {"country"}
    if needs_photos:
        required.add("path")
    root = dataset.image_root and locate(dataset.image_root, base)
    if len(tables) > 1:
        check_currencies(tables, "income")
    is_multi_label, answers = (dataset.task in ("multi-label", "verification")), None
    is_paired = dataset.task == "verification"
    if is_multi_label and not is_paired:
        dataset = with_separator(dataset, tables)
        answers = find_answers(dataset, tables)
    if not (answers or is_paired):
        decode_one_hot(tables, dataset.topic_separator)
    entries = read_entries(tables, dataset, root, required)
    unchosen = unchosen_ids(tables, dataset, root) - {entry.image_id for entry in entries}
    if is_paired:
        answers = read_pairs(entries, tables, has_no_clusters(dataset))
    if "topics" not in roles and not answers:
        for entry in entries:
            entry.topics = [NO_LABEL]
    if is_multi_label:
        settle_labels(entries, tables, answers, dataset)
    for name in ("country", "region", "place"):
        spellings = one_spelling([getattr(entry, name) for entry in entries])
        for entry, spelling in zip(entries, spellings, strict=True):
            setattr(entry, name, spelling)
    notes += [note for table in tables for note in table.sheet.notes] + merge_countries(entries)
    may_have_households = not (scenes or found_cluster) and _may_have_households(dataset, tables)
    names_households = may_have_households and "household" in roles
    is_papers = not (scenes or found_cluster) and is_like_dollar_street(
        entries, tables[0], names_households
    )
    notes += income_notes + settle_unread_incomes(entries, tables, is_papers and not groups)
    fills_regions = "region" not in roles and groups.get("region", _REGION).column == "region"
    if fills_regions:
        notes += fill_regions(entries, _country_codes(tables))
    has_regions = any(entry.region for entry in entries)
    grouping = find_grouping(
        groups, dataset, tables, roles | ({"region"} if has_regions else set())
    )
    if not is_papers and INCOME_BINS not in groups:
        grouping.drop_if_repeated(INCOME_BINS)  # `--by income` gives the same levels
    if not grouping.dimensions:
        if needs_groups:
            raise _no_group(tables[0])
        notes.append(_only_slices_note(tables[0]))
    if grouping.measures and not any(entry.photo for entry in entries):
        raise InputError(
            f"{tables[0].sheet.location} has no column {grouping.measures[0]!r}, and no paths of "
            "photos in which to measure it. Add one of the two, or drop that group."
        )
    joined = {
        name: join_column(entries, unchosen, axis, locate(file, base), dataset.encoding)
        for name, axis in grouping.axes.items()
        if (file := axis.group.file)
    }
    notes += [note for table in joined.values() for note in table.sheet.notes]
    notes += read_levels(entries, tables, joined, grouping, dataset.decimal)
    check_tokens(entries)
    take_stored_orders(tables, grouping)
    notes += regroup(entries, grouping)
    mark_repeats(entries)
    _check_label_limits(entries)
    check_levels(entries, grouping)
    grouping.references = find_references(entries, grouping, groups or {})
    if scenes:
        notes += settle_photos(scenes, entries, dataset, base, seed)
    elif dataset.sample:
        sound = [entry for entry in entries if entry.fault is None]
        chosen = choose_sample(sound, dataset.sample, seed)
        for entry in sound:
            entry.is_outside_sample = entry.image_id not in chosen
    if dataset.exclude and not scenes:
        notes += exclude_listed(entries, unchosen, locate(dataset.exclude, base), dataset.encoding)
    notes += _notes(entries, tables, grouping)
    labels = {topic for entry in entries if entry.is_usable for topic in entry.topics}
    notes += no_label_note(labels, dataset.subjective_topics)
    if is_paired:
        notes += check_pairs(entries, tables[0].sheet.location)
    if is_multi_label:
        notes += multi_label_notes(e for e in entries if e.unknown_topics or not is_paired)
    lacks_income = grouping.dimensions and not (groups or scenes) and not has_income_column
    if lacks_income and (unused := tables[0].unused_columns):
        notes.append(
            f"No income column was found. If it is among {some(map(repr, unused), 10)}, name it "
            'under [dataset.columns]: income = "your column".'
        )
    count = len(tables[0].sheet.rows) if scenes else len(entries)
    return Catalog(
        entries[:count],
        list(dict.fromkeys(notes)),
        grouping,
        names_households or (may_have_households and is_papers),
        _task(tables),
        fills_regions,
        list(answers) if answers else numbered_classes(tables),
        unchosen,
        other_ids(tables),
        list(answers or []),
        scenes,
        entries[count:],
        is_papers,
        found_cluster,
    )


def _country_codes(tables: Sequence[Table]) -> list[str]:
    for table in tables:
        table.add_roles({"country code": ["country_id", "country_code", "iso3", "iso2"]})
    return [as_text(cell) for table in tables for cell in table.column("country code")]


def _task(tables: Sequence[Table]) -> ListedClasses | None:
    tasks = [task for table in tables if (task := task_of(table))]
    if any(task.templates != tasks[0].templates for task in tasks):
        raise InputError(
            f"{tables[0].sheet.location} and the catalog's other files have different templates. "
            "Audit each dataset in a home of its own."
        )
    wordings = {topic: text for task in tasks for topic, text in task.wordings.items()}
    return ListedClasses(wordings, tasks[0].templates) if tasks else None


def _notes(entries: Sequence[Entry], tables: Sequence[Table], grouping: Grouping) -> Iterator[str]:
    topics = {topic for entry in entries for topic in entry.topics}
    yield from run_together_note(topics)
    yield from query_notes(entries)
    yield from order_notes(entries, grouping)
    yield from lookalike_note("the topic", topics)
    yield from same_number_note("the topic", topics)
    yield from same_number_note("the cluster", (entry.place for entry in entries))
    for name, axis in grouping.axes.items():
        if not axis.group.bins:
            yield from lookalike_note(name, values := axis_values(entries, grouping, name))
            yield from same_number_note(name, values)
    placeholders: Counter[str] = Counter()
    for table in tables:
        for column, counts in table.placeholders.items():
            placeholders.update({f"{text!r} in {column}": n for text, n in counts.items()})
    if placeholders:
        found = some((f"{text} ({n:,})" for text, n in placeholders.most_common()), 10)
        yield f"Read as blank cells: {found}."


def _may_have_households(dataset: Dataset, tables: Sequence[Table]) -> bool:
    """False where the user, or else the column's own name, speaks of clusters."""
    if (dataset.task == "verification") or has_no_clusters(dataset):
        return False
    names = [key for key in dataset.columns if role_of(key) == "household"]
    names = names or [table.heading("household") or "" for table in tables]
    return not plain_name(names[-1]).startswith("cluster")


def _no_group(table: Table) -> InputError:
    options = possible_groups(table)
    return InputError(
        f"{table.sheet.location} has no countries or numeric incomes, and no group is named, so "
        "there is nothing to compare. Name one with --by COLUMN, or under [groups] in audit.toml.\n"
        + (
            f"These columns could serve: {some(options, 20)}."
            if options
            else "None of its other columns could serve: add one that says whose photo each is."
        )
    )


def _only_slices_note(table: Table) -> str:
    note = "No group is named, so only slices are searched for."
    if options := possible_groups(table):
        return f"{note} To compare groups too, name one with --by: {some(options, 20)}."
    return note


def _check_label_limits(entries: list[Entry]) -> None:
    topics: set[str] = set()
    for entry in entries:
        if topics.issuperset(entry.topics):
            continue
        topics.update(entry.topics)
        if any(len(topic) > MAX_LABEL_LENGTH for topic in entry.topics):
            problem = f"a topic is longer than the limit of {MAX_LABEL_LENGTH} characters"
        elif len(topics) > MAX_TOPICS:
            problem = f"the catalog passes the limit of {MAX_TOPICS:,} topics"
        else:
            continue
        raise InputError(
            f"{entry.file}, row {entry.file_row}: {problem}. Check that the topics column holds "
            "labels, not captions, and that `topic_separator` is right."
        )
