"""Picks the example photos that the page shows: failures, confusions, suspect labels and slices.

Each query gives an example a `turn`. If the page has no room for all photos, it keeps those with
the lowest turns. An example whose turn is null is listed by name only.
"""

import base64
import json
from operator import itemgetter

from gaplens.data.read import NO_LABEL
from gaplens.report.page.tables import by_column
from gaplens.report.thumbnails import Thumbnails
from gaplens.tasks.recorded import task_of
from gaplens.tasks.task import Case
from gaplens.warehouse import Database, Record, records

_MOST_EACH = 6  # examples of one level, topic or confusion
_MOST_ROWS = 60_000  # with many levels and metrics, each gets fewer examples to stay near this
_MOST_PHOTOS = 1200
_MOST_LISTED = 40_000  # failures that are only named, over all models and metrics
_LONGEST_CAPTION = 300  # characters

# `failed` has the outcomes that count against a metric. The lower its `badness`, the worse one is.
# Ties, such as all failures of a rate, are broken by a hash of the id, so that models tend to share
# photos. A rate that cannot rank models, such as the selection rate, has no failures.
_FAILED = """
failed as not materialized (
    select
        outcomes.rowid as outcome, metrics.rowid as series, image_id, topic,
        case direction when 'higher' then value when 'lower' then -value else -abs(value) end
            + hash(image_id) / 2e28 as badness
    from outcomes inner join model_metrics as metrics using (model, prompt, metric)
    where not is_replicate
        and (not is_rate or (is_comparable and value != cast(direction = 'higher' as double)))
),
-- A correct prediction does not explain a failure, so it is not shown. Nor is any prediction for a
-- metric of image-label pairs, such as retrieval recall, whose failure is a label that was missed.
described as not materialized (
    select
        outcomes.rowid as outcome, model, prompt, metric, image_id, topic, value, is_lead,
        if(unit = 'pair', topic, null) as missed,
        if(unit = 'label' and counts_each_topic, topic, null) as scored_topic,
        if(is_correct or unit = 'pair', null, predicted) as predicted,
        if(is_correct or unit = 'pair', null, answer) as answer
    from outcomes
    inner join model_metrics using (model, prompt, metric)
    left join predictions using (model, prompt, image_id)
)
"""
# The groups of every unit. If units are parts of photos, some metrics count the whole photos too.
_UNIT_GROUPS = """(
    from image_groups
    union all by name select unit_id as image_id, dimension, level from photo_groups
)"""
# The worst few failures of each level, and of each topic. A topic's rows have a null dimension.
_FAILURES = f"""
with {_FAILED},
members as (
    select image_id, levels.rowid as cell
    from {_UNIT_GROUPS} inner join levels using (dimension, level)
    where dimension != 'overall' or not exists (from dimensions)
),
by_level as (
    select cell, min_by(outcome, badness, $1) as picked, count(*) as total
    from failed inner join members using (image_id) group by series, cell
),
picks as (
    select dimension, level, picked, total from by_level inner join levels on cell = levels.rowid
    union all
    select null, topic, min_by(outcome, badness, $1), count(*) from failed where topic is not null
    group by series, topic
),
placed as (
    select * exclude (picked), unnest(picked) as outcome, generate_subscripts(picked, 1) as place
    from picks
)
select
    described.* exclude (outcome, is_lead), dimension, level, total,
    -- Each level and topic gets a photo before any gets its second.
    place * if(is_lead and prompt = 'default', 1, 3) * if(dimensions.levels > 100, 2, 1) as turn
from placed
inner join described using (outcome)
left join (select dimension, levels from dimensions) as dimensions using (dimension)
order by model, prompt, metric, dimension, level, place
"""
# All failures, for the page's "List all". A metric is listed completely or not at all, and headline
# metrics are the first to get room.
_EVERY_FAILURE = f"""
with {_FAILED},
sizes as (select series, count(*) as size from failed group by all),
kept as (
    select series from sizes inner join model_metrics as metrics on series = metrics.rowid
    where is_rate and size <= $1
    qualify sum(size) over (order by not is_lead, prompt != 'default', size, series) <= $1
)
select described.* exclude (outcome, is_lead), null as turn
from described semi join (from failed semi join kept using (series)) using (outcome)
order by model, prompt, metric, image_id, topic
"""
# The images behind the three clearest confusions of each model and dimension.
_CONFUSED = f"""
select
    model, prompt, dimension, topic, found.predicted, image_id, answer,
    row_number() over (
        partition by model, prompt, dimension, topic, found.predicted order by hash(image_id)
    ) as place,
    place <= {_MOST_EACH} as is_shown, if(is_shown, place, null) as turn
from (
    from particular_confusions where is_particular
    qualify row_number() over (partition by model, prompt, dimension order by ci_low desc) <= 3
) as found
inner join image_topics using (topic)
semi join image_groups using (image_id, dimension, level)
inner join predictions using (model, prompt, image_id)
where predictions.predicted is not distinct from found.predicted and is_correct is not true
qualify is_shown or found.images <= 500
order by model, prompt, dimension, topic, found.predicted, place
"""
_SUSPECTS = """
select
    model, image_id, any_value(suggested) as suggested, count(*) over (partition by model) as total,
    row_number() over (partition by model order by max(doubt) desc, hash(image_id)) as turn
from suspect_labels group by model, image_id qualify turn <= 12 order by model, turn
"""
_COPIES = """
select model, similarity, total, unnest([image_id, other_image_id]) as image_id, turn
from (
    select *, count(*) over (partition by model) as total, row_number() over (
        partition by model order by is_across_clusters desc, similarity desc, hash(image_id)
    ) as turn
    from near_duplicates qualify turn <= 3
)
order by model, turn, image_id
"""
# The most typical images of each failing slice, and a few from outside it. Each cluster gives one
# photo before any gives a second, or near duplicates would fill the row.
_SLICES = """
with shown as (
    select model, prompt, slice, position, vectors_of from slices where verdict = 'worse'
),
missing as (select model, unit_id as image_id from missing_results),
members as (
    from slice_images inner join shown using (model, prompt, slice)
    anti join missing using (model, image_id)
),
inside as (
    select *, row_number() over (
        partition by model, prompt, slice, cluster order by typicality desc, image_id
    ) as repeat
    from members inner join (select image_id, cluster from images) using (image_id)
),
drawn as (select image_id from images order by hash(image_id) limit 100),
picks as (
    select model, prompt, slice, position, image_id, true as is_inside, row_number() over (
        partition by model, prompt, slice order by repeat, typicality desc, image_id
    ) as place
    from inside
    union all
    select model, prompt, slice, position, image_id, false, row_number() over (
        partition by model, prompt, slice order by hash(image_id)
    )
    from shown cross join drawn anti join members using (model, prompt, slice, image_id)
    anti join missing on missing.image_id = drawn.image_id
        and missing.model in (shown.model, shown.vectors_of)
)
select
    model, prompt, slice, is_inside, image_id, predicted, answer,
    (place / 3 + position / 2) * if(prompt = 'default', 1, 3) as turn
from picks left join predictions using (model, prompt, image_id)
where place <= if(is_inside, 12, 6) order by model, prompt, position, is_inside, place
"""
_QUERIES = {
    "confused": _CONFUSED,
    "suspects": _SUSPECTS,
    "copies": _COPIES,
    "slice_examples": _SLICES,
}


class Examples:
    """Collects the images that the page shows. The page refers to each by its number, which is its
    row in the table `pictures`."""

    def __init__(self, database: Database, thumbnails: Thumbnails) -> None:
        self._database, self._thumbnails = database, thumbnails
        self._numbers: dict[Case, int] = {}
        self._turns: dict[Case, float] = {}

    def number(self, image_id: str, turn: float | None = 0) -> int:
        """Records that the page shows this image, and returns its number."""
        return self._number(Case(image_id), turn)

    def tables(self) -> dict[str, Record]:
        """The tables of examples, and `pictures`. Call this after all other calls of `number`."""
        found = {name: records(self._database, query) for name, query in _QUERIES.items()}
        found["failures"] = records(self._database, _FAILURES, self._failures_each())
        found["every_failure"] = records(self._database, _EVERY_FAILURE, _MOST_LISTED)
        self._add_captions([*found["failures"], *found["every_failure"]])
        for rows in found.values():
            for row in rows:
                row["picture"] = self._number(self._case(row.pop("image_id"), row), row.pop("turn"))
        return {name: by_column(rows) for name, rows in found.items()} | {
            "pictures": by_column(self._pictures())
        }

    def photos(self, room: int) -> dict[int, str]:
        """Thumbnails as JPEGs in base 64, by number. Together they take at most `room` bytes."""
        wanted = sorted(self._turns, key=self._turns.__getitem__)[:_MOST_PHOTOS]
        photos = {}
        for case, jpeg in self._thumbnails.of_cases(wanted).items():
            text = base64.b64encode(jpeg).decode()
            if (room := room - len(text) - 12) < 0:
                break
            photos[self._numbers[case]] = text
        return photos

    def _add_captions(self, failures: list[Record]) -> None:
        """Adds what the task has to say of each failure, with long texts cut short."""
        if not (query := task_of(self._database).captions_sql):
            return
        rows = records(
            self._database,
            f"""
            select * replace ([
                [line.name, left(line.text, $2) || if(length(line.text) > $2, '…', '')]
                for line in captions if line.text is not null
            ] as captions)
            from ({query}) where image_id in (select unnest(cast(cast($1 as json) as varchar[])))
            """,
            json.dumps(list({row["image_id"] for row in failures})),
            _LONGEST_CAPTION,
        )
        key = itemgetter("model", "prompt", "image_id")
        captions = {key(row): row["captions"] for row in rows}
        for row in failures:
            row["captions"] = captions.get(key(row))

    def _number(self, case: Case, turn: float | None) -> int:
        if turn is not None:
            self._turns[case] = min(turn, self._turns.get(case, turn))
        return self._numbers.setdefault(case, len(self._numbers))

    def _case(self, image_id: str, row: Record) -> Case:
        """A topic's value gets a picture of its own, if the task can draw the model's result."""
        is_drawn = row.get("scored_topic") and row["model"] in self._thumbnails.overlays.models
        return Case(image_id, row["model"], row["scored_topic"]) if is_drawn else Case(image_id)

    def _name(self, case: Case) -> str:
        """Scans often share a file name, so a drawn result has its id too if the name lacks it."""
        name = self._thumbnails.file_name(case.image_id)
        return f"{name} ({case.image_id})" if case.model and case.image_id not in name else name

    def _failures_each(self) -> int:
        """How many failures to show for each level and topic."""
        [size] = records(
            self._database,
            "select count(*) * ((select count(*) from levels) + any_value(topics)) as cells "
            "from model_metrics, dataset_summary where not is_replicate",
        )
        return int(min(_MOST_EACH, max(2, _MOST_ROWS // (size["cells"] or 1))))

    def _pictures(self) -> list[Record]:
        """Each picture's file name, its labels, its level's position in each dimension, and the
        legend of anything that is drawn on it."""
        rows = records(
            self._database,
            f"""
            with shown as (select unnest(cast(cast($1 as json) as varchar[])) as image_id),
            labels as (
                select image_id, string_agg(topic, '; ' order by topic) as labels
                from image_topics semi join shown using (image_id)
                where topic != '{NO_LABEL}' group by all
            ),
            groups as (
                select image_id, list(levels.position order by dimensions.position) as levels
                from shown cross join dimensions
                left join {_UNIT_GROUPS} using (image_id, dimension)
                left join levels using (dimension, level)
                group by all
            )
            -- Units that are parts of a photo share its file name, so they also need their ids.
            select *, if((select photos from dataset_summary) > 0, image_id, null) as id
            from shown left join labels using (image_id) left join groups using (image_id)
            """,
            # JSON is far faster than a list as the parameter.
            json.dumps(list({case.image_id for case in self._numbers})),
        )
        by_id, legend = {row.pop("image_id"): row for row in rows}, self._thumbnails.overlays.legend
        return [
            by_id[case.image_id] | {"file": self._name(case), "legend": case.model and legend}
            for case in self._numbers
        ]
