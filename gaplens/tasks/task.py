"""What the rest of gaplens may ask a task.

The gate and the summary read a task's words, and must start quickly. So the modules `catalog`
and `scoring` of a task's folder, which read files, are imported only when they are used.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gaplens.config import Dataset
    from gaplens.data.catalog import Catalog, CatalogRequest
    from gaplens.data.photos import Photos
    from gaplens.tasks.scoring import Scoring
    from gaplens.warehouse import Database


class Case(NamedTuple):
    """An example in the report. It has a model and a topic only if its picture shows a result."""

    image_id: str
    model: str | None = None
    topic: str | None = None


class Overlays(NamedTuple):
    """How a task draws models' results over the photos of their failures."""

    models: Collection[str] = ()  # those whose results can be drawn
    legend: str = ""  # how to read the pictures
    # Makes a JPEG of each case that it can. The most wanted cases come first.
    draw: Callable[[Sequence[Case]], Mapping[Case, bytes]] = lambda cases: {}


class Task:
    # Words.
    name: str  # as `task` under [dataset] spells it
    title: str  # for a model card
    hub_task: str  # for the card's Hugging Face metadata
    unit_noun = "image"  # what one row of the catalog is
    label_noun = "label"  # what the `topic` of an observation is
    has_ordered_labels = False  # true if they are ranges of a number, and start with its low end
    has_own_labels = True  # false if the task makes up its label, so that a count would mislead
    is_default = False  # an audit that names no task gets it, so its name proves nothing
    # For each of its own categories of `excluded_images`, the words that follow a count of rows.
    exclusions: Mapping[str, str] = {}

    # The catalog.
    suffix: str | None = None  # a catalog with this file extension implies the task
    settings: tuple[str, ...] = ()  # those under [dataset] that only some tasks take
    clusters_per_unit = 1
    # True if a model picks one label from all of them. False if it says yes or no to each.
    are_labels_exclusive = True
    array_refusal: str | None = None  # what `by_group` says, if it cannot take this task's truth

    # Metrics.
    metrics: tuple[str, ...] = ()  # the only built-in metrics that apply; empty if all may
    # Errors that a threshold trades against each other, so findings must give them together.
    traded_errors: tuple[str, ...] = ()
    # For a DET curve in place of the ROC curve: its words for the rates of false yeses and noes.
    det_axes: tuple[str, str] | None = None
    max_ratio: float | None = None  # the default under [analysis], for a task with rare errors
    has_threshold_curves = True  # whether its per-label metrics come from scores that can be cut
    has_remedies = False
    # If the results decide which metric leads, the published table whose `reason` says why.
    lead_table: str | None = None

    # Queries on the published tables, from which the gate rebuilds the input of the statistics.
    units_sql = "select image_id as unit_id, cluster from images"
    unit_groups_sql = "select image_id as unit_id, dimension, level from image_groups"
    people_sql: str | None = None  # `unit_id` and `person`, if a unit can show several people
    # Each unit's truth, as `image_id` and a text `topic`. Two homes must agree on it to be paired.
    truth_sql = """
        select image_id, topic from image_topics
        union all select image_id, topic || ' (unknown)' from unknown_topics
    """
    # What the page says under a failed unit: `model`, `prompt`, `image_id`, and `captions`, which
    # is a list of structs with a `name` and a `text`.
    captions_sql: str | None = None

    def read_catalog(self, request: "CatalogRequest") -> "Catalog":
        return import_module(f"{self.__module__}.catalog").read_catalog(request)

    @property
    def scoring(self) -> "Scoring":
        """The outputs of models that it can judge, and how it matches each to the truth."""
        return import_module(f"{self.__module__}.scoring").SCORING

    def caches(self, dataset: "Dataset", root: Path) -> list[Path]:
        """The folders under `root` that `gaplens prune` must keep for the task itself."""
        return []

    def mismatch(self, kind: str, task: str) -> str:
        """Why a model of this kind cannot be in an audit of `task`, to follow the model's heading.
        Either this task refuses the model, or it is the one that the model needs."""
        return f"is of the kind {kind}, which does not suit the task {task}."

    def restated(
        self, database: "Database", gap: Mapping[str, Any], is_label_mix: bool
    ) -> tuple[str, str] | None:
        """A sentence that puts a row of `ranked_gaps` in the task's own terms, and the table that
        it comes from. `is_label_mix` says that controlling for label removes most of that gap."""
        return None

    def to_check(self, database: "Database", variant: Mapping[str, Any]) -> list[tuple[str, str]]:
        """Sentences for the answer, each with its table, on signs of a gap that the judged metrics
        of this `model` and `prompt` would hide."""
        return []

    def counted_unit(self, metric: Mapping[str, Any]) -> str:
        """What a metric's sample size counts. `metric` is a row of the table `metrics`."""
        return self.unit_noun

    def crops(self, photos: "Photos", ids: Collection[str]) -> Mapping[str, bytes | None]:
        """A JPEG for each of these units that is only a part of its photo, or None if that photo
        cannot be read. The report shows the whole photo of any other unit."""
        return {}

    def overlays(self, photos: "Photos") -> Overlays:
        return Overlays()
