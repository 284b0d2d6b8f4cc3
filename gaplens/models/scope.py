"""Which topics and images an audit evaluates. They are the same for every model.

dbt applies the same rules. Python needs them earlier, to check inputs and to run models.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, suggest
from gaplens.config import Dataset
from gaplens.data.catalog import Catalog
from gaplens.data.names import clean_topic, label_finder
from gaplens.data.numerals import number_of
from gaplens.warehouse.dbt_project import read_seed

_MANY_NUMBERS = 15


@dataclass(eq=False)
class Scope:
    catalog: Catalog
    dataset: Dataset
    # True if a model picks one label from all of them. False if it says yes or no to each.
    are_labels_exclusive: bool
    # The topics that are left out because some models have no class for them, with those models.
    unnamed: Mapping[str, list[str]] = field(default_factory=dict)

    @cached_property
    def topics(self) -> list[str]:
        return [topic for topic in self.objective_topics if topic not in self.unnamed]

    @cached_property
    def objective_topics(self) -> list[str]:
        """The catalog's topics without the subjective ones, such as "most loved item"."""
        subjective = set(self.extra_subjective_topics)
        if self.drops_subjective_topics:
            subjective.update(row["topic"] for row in read_seed("subjective_topics"))
        return [topic for topic in self.catalog.topics if topic not in subjective]

    @property
    def extra_subjective_topics(self) -> list[str]:
        listed = self.dataset.subjective_topics
        return [clean_topic(topic) for topic in listed] if isinstance(listed, list) else []

    @property
    def drops_subjective_topics(self) -> bool:
        """Whether the paper's subjective topics are left out. By default that happens only in a
        catalog like Dollar Street's that does not list its own classes."""
        is_set = "subjective_topics" in self.dataset.model_fields_set
        if is_set and isinstance(self.dataset.subjective_topics, bool):
            return self.dataset.subjective_topics
        return self.catalog.is_like_dollar_street and (is_set or not self.has_listed_topics)

    @property
    def has_listed_topics(self) -> bool:
        """Whether a topic counts even if no image has it."""
        return bool(self.catalog.listed_classes) or not self.are_labels_exclusive

    @cached_property
    def ids(self) -> frozenset[str]:
        """The evaluated images, including any whose photo turns out to be unreadable."""
        units = self.catalog.usable_units
        if self.are_labels_exclusive:  # an image with none of the topics has no right answer
            labels = units["topics"].combine_chunks()
            is_evaluated = pc.is_in(pc.list_flatten(labels), pa.array(self.topics, pa.string()))
            units = units.select(["image_id"]).take(
                pc.list_parent_indices(labels).filter(is_evaluated)
            )
        return frozenset(units["image_id"].to_pylist())

    @cached_property
    def shown_ids(self) -> frozenset[str]:
        """The rows whose photos a model is shown. If the units are parts of photos, these are the
        catalog's further rows for the whole photos."""
        whole = self.catalog.table[len(self.catalog.units) :]
        if not len(whole):
            return self.ids
        return frozenset(whole.filter(pc.field("is_usable"))["image_id"].to_pylist())

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The labels of each usable image, by its id."""
        units = self.catalog.usable_units
        return dict(zip(units["image_id"].to_pylist(), units["topics"].to_pylist(), strict=True))

    @cached_property
    def positive(self) -> str | None:
        """The topic that `positive` under [dataset] names."""
        if (typed := self.dataset.positive) is None:
            return None
        if (label := label_finder(self.topics)(typed)) not in self.topics:
            raise InputError(
                f"[dataset] positive: no image has the label {typed!r}. "
                + suggest(label, self.topics)
            )
        return label

    @cached_property
    def may_be_on_a_scale(self) -> bool:
        """Whether the labels are many different numbers, and the user has named no task."""
        topics = self.catalog.topics
        if "task" in self.dataset.model_fields_set or len(topics) < _MANY_NUMBERS:
            return False
        return all(number_of(topic) is not None for topic in topics)

    @property
    def topics_per_score(self) -> int:
        """How many topics one score describes. With two exclusive classes, SQL derives the second
        class's score from the first's."""
        return 2 if self.are_labels_exclusive else 1
