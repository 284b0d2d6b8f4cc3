"""What the writers of findings read (`Facts`), and what they return (`Finding`)."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gaplens.base.errors import InputError, first_line
from gaplens.gate.recorded import recorded_requirements
from gaplens.gate.requirements import judge
from gaplens.gate.requirements.requirement import Judgement
from gaplens.report import subjects
from gaplens.report.readings import Reading, shortfall
from gaplens.report.results import disparities, matching
from gaplens.report.study import Study
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import summary

if TYPE_CHECKING:
    from gaplens.config import Requirements

# The columns that identify a model under one prompt, one of its metrics, and that in one dimension.
VARIANT = ("model", "prompt")
SERIES = (*VARIANT, "metric")
SLICE = (*SERIES, "dimension")
_CONTRASTS = "(from contrasts where topic is null)"
# A trend over only two levels would repeat their contrast.
_TRENDS = """(
    from trends inner join (
        select dimension, arg_max(label, step) as last_label from levels group by dimension
    ) using (dimension)
    where topic is null and trends.levels > 2
)"""


class Finding(NamedTuple):
    """One sentence. A writer gives the first four fields, and `all_findings` fills in the rest.
    Where the model, prompt, metric or dimension is None, the sentence applies to all."""

    sentence: str
    source: str  # the table that its figures come from
    is_open: bool = False  # it says that something is not known
    is_detail: bool = False  # it adds figures or an explanation to the main sentences
    section: str = ""
    position: int = 0
    model: str | None = None
    prompt: str | None = None
    metric: str | None = None
    dimension: str | None = None


def at_most(count: int, said: Iterable[Finding]) -> list[Finding]:
    """Keeps the first `count` main sentences, and turns any later ones into details."""
    kept: list[Finding] = []
    for each in said:
        is_over = sum(not earlier.is_detail for earlier in kept) >= count
        kept.append(each._replace(is_detail=True) if is_over else each)
    return sorted(kept, key=lambda each: each.is_detail)


class Facts:
    """A warehouse whose query results are cached, so that each is read once for all models. With
    `prompt`, only that prompt's metrics are included. `requirements` replace those that the run
    recorded."""

    def __init__(
        self,
        database: Database,
        study: Study,
        prompt: str | None = None,
        requirements: "Requirements | None" = None,
    ) -> None:
        self.database, self.study, self._prompt = database, study, prompt
        self.counts, self.task = summary(database), task_of(database)
        # The words for a unit and for a cluster, such as "image" and "household".
        self.unit, self.noun = self.counts["unit_noun"], self.counts["cluster_noun"]
        self.label_noun = self.task.label_noun
        self._found: dict[tuple, dict[tuple, list[Record]]] = {}
        self._requirements = requirements or recorded_requirements(database)
        self._judgements: dict[str, Judgement] = {}

    @cached_property
    def metrics(self) -> list[Record]:
        return [m for m in subjects.metrics(self.database) if self._prompt in (None, m["prompt"])]

    @cached_property
    def readings(self) -> list[Reading]:
        found = []
        for row in disparities(self.database, prompt=self._prompt):
            if not self.metrics_of(row):
                continue  # the report leaves out the single runs of a recipe
            metric, contrasts = self.metric_of(row), self.rows(_CONTRASTS, row, *SLICE)
            contrasts = sorted(contrasts, key=lambda each: -shortfall(each, "difference", metric))
            trend = next(iter(self.rows(_TRENDS, row, *SLICE)), None)
            found.append(Reading(metric, row, contrasts, trend))
        return found

    def metrics_of(self, variant: Record) -> list[Record]:
        """The metrics of one model and prompt, starting with its lead metric."""
        return matching(self.metrics, model=variant["model"], prompt=variant["prompt"])

    def judgement(self, variant: Record) -> Judgement | None:
        """What `gaplens check` finds for one model and prompt, if the audit has requirements. What
        that command would refuse is among the result's problems here."""
        if not self._requirements:
            return None
        if (name := f"{variant['model']}/{variant['prompt']}") not in self._judgements:
            try:
                self._judgements[name] = judge(self.database, name, self._requirements)
            except InputError as error:
                fact = first_line(error).split(". ")[0].removesuffix(".")
                self._judgements[name] = Judgement(variant, problems=[(fact, "")])
        return self._judgements[name]

    def gaps_of(self, variant: Record) -> list[Record]:
        """A model's rows of `ranked_gaps`: the significant ones first, the most harmful leading."""
        return self.rows("(from ranked_gaps order by position)", variant, *VARIANT)

    def sure_gaps(self, reading: Reading) -> list[Record]:
        """The significant gaps of this reading's model and dimension, in any judged metric."""
        gaps = self.gaps_of(reading.metric)
        return [gap for gap in gaps if gap["is_sure"] and gap["dimension"] == reading.dimension]

    def metric_of(self, row: Record) -> Record:
        return next(m for m in self.metrics_of(row) if m["metric"] == row["metric"])

    def readings_of(self, metric: Record) -> list[Reading]:
        """A metric's reading in each dimension. Those with a gap come first, worst gap first."""
        own = (r for r in self.readings if all(r.metric[key] == metric[key] for key in SERIES))
        gaps = [gap["dimension"] for gap in self.gaps_of(metric)]
        return sorted(own, key=lambda each: [*gaps, each.dimension].index(each.dimension))

    def rows(self, table: str, like: Record, *keys: str) -> list[Record]:
        """The rows of a table or subquery that have the same values as `like` in the columns
        `keys`."""
        if (table, keys) not in self._found:
            self._found[table, keys] = defaultdict(list)
            for row in records(self.database, f"from {table}"):
                self._found[table, keys][tuple(row[key] for key in keys)].append(row)
        return self._found[table, keys][tuple(like[key] for key in keys)]

    def label(self, dimension: str, level: str) -> str:
        """A level's name as readers see it."""
        place = {"dimension": dimension, "level": level}
        return next((str(row["label"]) for row in self.rows("levels", place, *place)), "the rest")
