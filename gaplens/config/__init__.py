"""The sections of audit.toml. docs/settings.md describes each setting.

`gaplens.steps.settings` adds [models], whose entries only the kinds of model can check.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from embeddings.models.questions import DEFAULT_QUESTION, MAX_OPTIONS
from embeddings.options import Options
from gaplens.config.base import Section
from gaplens.config.conditions import Sweep, check_count
from gaplens.config.groups import MAX_GROUPS, Cell, Group

DEFAULT_PROMPT = "This is a photo of {topic}"
_LONGEST_NAME = 80


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


OneOrMore = Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
Answer = Literal["no", "yes", "unknown"]
Share = Annotated[float, Field(ge=0, le=1)]
Distance = Annotated[float, Field(ge=0)]
Ratio = Annotated[float, Field(ge=1)]


class Dataset(Section):
    catalog: OneOrMore
    task: str = "classification"
    image_root: str | None = None
    columns: dict[str, str | Annotated[list[str], Field(min_length=1)] | Literal[False]] = {}
    blank_label: Answer | None = None
    uncertain_label: Answer | None = None
    iscrowd: Literal["crowds", "objects"] | None = None
    cutoff: float | None = None
    classes: Annotated[dict[str, str], Field(min_length=1)] | None = None
    ignore: int | str | None = None
    surface_tolerance: Distance | dict[str, Distance] | None = None
    npy_columns: list[str] | None = None
    where: dict[str, Cell | Annotated[list[Cell], Field(min_length=1)]] = {}
    exclude: Annotated[str, Field(min_length=1)] | None = None
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    topic_separator: Annotated[str, Field(min_length=1)] | None = None
    quartile_cuts: list[float] | None = None
    subjective_topics: list[str] | bool = True  # if this is not set, the kind of catalog decides
    positive: Cell | None = None
    max_excluded_share: Share = 0.2
    sample: PositiveInt | None = None
    synthetic: bool = False
    name: str | None = None

    @field_validator("quartile_cuts")
    @classmethod
    def _three_rising(cls, cuts: list[float]) -> list[float]:
        if len(cuts) != 3 or not cuts[0] < cuts[1] < cuts[2]:
            raise ValueError("give three rising incomes, such as [195, 685, 1998]")
        return cuts


class Prompt(Section):
    template: OneOrMore = [DEFAULT_PROMPT]
    topics: str | None = None

    @field_validator("template")
    @classmethod
    def _has_topic(cls, templates: list[str]) -> list[str]:
        for template in templates:
            if "{topic}" not in template:
                raise ValueError(f"{template!r} must contain {{topic}}")
        return templates


class Embedding(Section):
    device: str = Options.device
    precision: Literal["auto", "float32"] = Options.precision
    decode: Literal["draft", "exact"] = Options.decode
    exif_orientation: bool = Options.exif_orientation
    batch_size: PositiveInt | None = None
    workers: PositiveInt | None = None
    shard_size: PositiveInt = Options.shard_size
    engine: Literal["local", "ray"] = "local"
    ray_address: str | None = None
    ray_workers: PositiveInt | None = None

    @field_validator("device")
    @classmethod
    def _known_device(cls, device: str) -> str:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
            raise ValueError("give 'auto', 'cpu', 'mps', 'cuda', or one GPU such as 'cuda:1'")
        return device

    @property
    def options(self) -> Options:
        return Options(**self.model_dump(exclude={"engine", "ray_address", "ray_workers"}))


class Analysis(Section):
    metric: str | None = None
    dimension: str | None = None
    min_clusters: Annotated[int, Field(ge=2)] = 5
    choices: Annotated[int, Field(ge=2, le=MAX_OPTIONS)] = 8
    question: str = DEFAULT_QUESTION
    score_threshold: float = 0.25
    false_discovery_rate: Share = 0.05
    resamples: Annotated[int, Field(ge=200)] = 2000
    seed: Annotated[int, Field(ge=0)] = 0
    topic_model: str | Literal[False] = "hf:sentence-transformers/bert-base-nli-mean-tokens"
    topic_similarity_threshold: float = 0.7
    tolerance: Annotated[float, Field(ge=0)] | None = None
    max_ratio: Ratio | None = None
    remedies: bool = False
    slices: bool = True
    vocabulary: Annotated[str, Field(min_length=1)] | Literal[False] | None = None


class Report(Section):
    topics: Annotated[list[str], Field(max_length=8)] = []
    countries: Annotated[list[str], Field(max_length=6)] = []
    photos: bool = False  # whether report/ holds photos, file names and ids


class Policy(Section):
    """The settings of a gate, which are the defaults for its command's flags."""

    SECTION: ClassVar[str]

    @classmethod
    def is_replaced(cls, saved: str, given: Mapping[str, Any]) -> bool:
        """Whether the `given` arguments replace the saved setting of this name. Each entry of a
        table has a name of its own, such as `min.top1`."""
        return saved in given


class Gate(Policy):
    """The settings of `gaplens compare`."""

    SECTION = "gate"

    rule: Literal["worst", "every"] | None = None
    by: OneOrMore | None = None
    metric: OneOrMore | None = None
    topic: OneOrMore | None = None
    tolerance: Annotated[float, Field(ge=0)] | None = None
    max_ratio: Ratio | None = None

    @classmethod
    def is_replaced(cls, saved: str, given: Mapping[str, Any]) -> bool:
        """Either limit also replaces the other."""
        limits = {"tolerance", "max_ratio"}
        return saved in given or (saved in limits and not limits.isdisjoint(given))

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if self.tolerance is not None and self.max_ratio is not None:
            raise ValueError("give a tolerance or a max ratio, not both")
        return self


class Requirements(Policy):
    """The settings of `gaplens check`."""

    SECTION = "requirements"

    min: dict[str, float] | None = None
    max: dict[str, float] | None = None
    max_ratio: Ratio | None = None
    by: OneOrMore | None = None
    metric: OneOrMore | None = None
    on: Literal["intervals", "estimates"] | None = None

    @classmethod
    def is_replaced(cls, saved: str, given: Mapping[str, Any]) -> bool:
        """Naming the metrics also sets aside the saved limits on all others."""
        _, dot, metric = saved.partition(".")
        return saved in given or (bool(dot) and metric not in given.get("metric", [metric]))

    @property
    def limits(self) -> list[tuple[str, str, float]]:
        """The setting, the metric and the number of each entry in `min` and `max`."""
        tables = {"min": self.min or {}, "max": self.max or {}}
        return [(side, *entry) for side, table in tables.items() for entry in table.items()]

    @property
    def has_any(self) -> bool:
        return bool(self.limits or self.max_ratio)


def check_names(named: dict[str, Any]) -> dict[str, Any]:
    """Names become file names and Dagster asset keys, so they must differ in more than case or
    punctuation."""
    seen: dict[str, str] = {}
    for name in named:
        if len(name) > _LONGEST_NAME:
            raise ValueError(f"the name {name!r} is over {_LONGEST_NAME} characters. Shorten it")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name):
            raise ValueError(f"the name {name!r} may hold only letters, digits, '.', '_' and '-'")
        if (twin := seen.setdefault(re.sub(r"[.-]", "_", name.lower()), name)) != name:
            raise ValueError(f"the names {twin!r} and {name!r} are too alike; change one")
    return named


def _as_prompt(value: object) -> object:
    return {"template": value} if isinstance(value, str | list) else value


def _as_group(value: object) -> object:
    if isinstance(value, list):
        return {"parts": value}
    return {"column": value} if isinstance(value, str) else value


class Settings(Section):
    dataset: Dataset
    groups: Annotated[
        dict[str, Annotated[Group, BeforeValidator(_as_group)]], Field(max_length=MAX_GROUPS)
    ] = {}
    prompts: Annotated[
        dict[str, Annotated[Prompt, BeforeValidator(_as_prompt)]],
        AfterValidator(lambda prompts: check_names({"default": Prompt(), **prompts})),
    ] = {"default": Prompt()}
    metrics: dict[str, Annotated[str, Field(min_length=1, max_length=_LONGEST_NAME)]] = {}
    conditions: Annotated[
        dict[str, Sweep], AfterValidator(check_names), AfterValidator(check_count)
    ] = {}
    embedding: Embedding = Embedding()
    analysis: Analysis = Analysis()
    report: Report = Report()
    gate: Gate = Gate()
    requirements: Requirements = Requirements()
