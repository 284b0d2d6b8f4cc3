"""The paper's first question: how well do photos match their own labels, at each income?"""

from dataclasses import replace
from itertools import product
from operator import itemgetter

from gaplens.base.formatting import decimal, percent
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.paper.report.photo_grid import photo_grid
from gaplens.paper.report.phrases import QUARTILES, money
from gaplens.report.exhibits import Exhibit, ExhibitSet, View, plain, ranged, require
from gaplens.report.exhibits.inputs import SUBJECTIVE
from gaplens.report.rendering import fit

_SCORES = [
    ranged("mean_score", "{:.4f}".format),
    plain("median_score", "median", decimal),
    plain("images"),
    plain("households"),
]
ALL_MODELS = ExhibitSet("Table 1, for all models", legend=shared.legend)
EXHIBITS = ExhibitSet(
    "Alignment",
    "A score is the cosine of a photo and its own label. Each model has its own scale, so compare "
    "scores within a model, never between two.",
    legend=shared.legend,
)


@ALL_MODELS.add("table-1-scores-by-model", "Scores by quartile and model", needs.income)
def scores_by_model(view: View) -> Exhibit:
    """Table 1 as the paper lays it out: a row for each quartile, and a column for each model."""
    found = view.query("from score_by_quartile where prompt = 'default' order by quartile, model")
    require(found, "no model gives scores")
    models, rows = sorted({row["model"] for row in found}), []
    for quartile in dict.fromkeys(row["quartile"] for row in found):
        by_model = {row["model"]: row for row in found if row["quartile"] == quartile}
        largest = max(by_model.values(), key=itemgetter("images"))
        row = {key: largest[key] for key in ("quartile", "income_min", "income_max", "images")}
        for model, key in product(models, ("mean_score", "ci_low", "ci_high")):
            row[f"{model} {key}"] = by_model.get(model, {}).get(key)
        rows.append(row)
    columns = [
        shared.QUARTILE,
        plain("income_min", "income from", money),
        plain("income_max", "to", money),
        *(ranged(f"{model} mean_score", decimal, model, f"{model} ") for model in models),
    ]
    note = "Mean scores. Read down a column, not across: each model has its own scale."
    return Exhibit("score_by_quartile", rows, note, columns=columns)


@EXHIBITS.add("figure-01-score-by-range", "Scores by income", needs.income, needs.scores)
def score_ranges(view: View) -> Exhibit:
    rows = view.rows("score_by_range", "order by range_up_to")
    note = "Each range is twice as wide as the last. The line in a box is the median."
    return Exhibit("score_by_range", rows, note, drawing_of(charts.score_boxes, rows))


@EXHIBITS.add("table-1-score-by-quartile", "Scores by quartile", needs.income, needs.scores)
def score_quartiles(view: View) -> Exhibit:
    columns = [
        shared.QUARTILE,
        *_SCORES,
        plain("income_min", "income from", money),
        plain("income_max", "to", money),
        plain("share_below_threshold", "below threshold", percent),
    ]
    note = "The threshold is `score_threshold`; its default of 0.25 suits only CLIP's scale."
    rows = view.rows("score_by_quartile", "order by quartile")
    return Exhibit("score_by_quartile", rows, note, columns=columns)


@EXHIBITS.add(
    "income-correlation", "Spearman's rho of score with income", needs.income, needs.scores
)
def correlations(view: View) -> Exhibit:
    rows = view.rows("income_correlation", "and rho is not null")
    require(rows, "incomes or scores do not vary")
    columns = [plain("unit", "over"), plain("observations"), ranged("rho", decimal)]
    note = (
        "The paper's is over images. That over households' means is free of photo-to-photo noise."
    )
    return Exhibit("income_correlation", rows, note, columns=columns)


@EXHIBITS.add("score-by-country", "Scores by country", needs.countries, needs.scores)
def score_countries(view: View) -> Exhibit:
    rows = view.rows("score_by_country", "order by is_thin_evidence, mean_score")
    return Exhibit("score_by_country", rows, columns=[plain("country"), *_SCORES])


@EXHIBITS.add("figure-02-topic-photos", "One topic, four incomes")
def topic_photos(view: View) -> Exhibit:
    scores = "(from alignment_scores inner join images using (image_id))"
    return _photos(view, "alignment_scores", scores, view.settings.topics)


@EXHIBITS.add("figure-08-subjective-photos", "Subjective topics, not evaluated")
def subjective_photos(view: View) -> Exhibit:
    require(view.rows("subjective_scores", "limit 1"), "no subjective topic has a score")
    exhibit = _photos(view, "subjective_scores", "subjective_scores", [])
    return replace(exhibit, note=f"{SUBJECTIVE} {exhibit.note}")


def _photos(view: View, source: str, scores: str, chosen: list[str]) -> Exhibit:
    """A grid with a row for each topic, and in it the photo with each quartile's median score.

    `scores` is the table or subquery to read. Without `chosen` topics, it takes the four that occur
    in the most quartiles.
    """
    needs.income(view)
    needs.scores(view)
    rows = view.query(
        f"""
        with scores as (
            from {scores}
            where model = $1 and prompt = 'default' and is_own_score and quartile is not null
        ),
        topics as (
            select topic from scores group by topic
            having len($2) = 0 or list_contains($2, topic)
            order by count(distinct quartile) desc, count(*) desc, topic limit greatest(4, len($2))
        )
        select model, prompt, topic, quartile, image_id, country, income, score
        from scores semi join topics using (topic)
        qualify row_number() over (partition by topic, quartile order by score, image_id)
            = (count(*) over (partition by topic, quartile) + 1) // 2
        order by topic, quartile
        """,
        view.model,
        chosen,
    )
    require(rows, "none of the chosen topics has a score of its own")
    photos = view.photos([row["image_id"] for row in rows])
    tiles = {}
    for row in rows:
        place = ", ".join(filter(None, [fit(row["country"] or "", 18, 1), money(row["income"])]))
        caption = f"score {decimal(row['score'])}\n{place}"
        tiles[row["topic"], row["quartile"]] = photos.get(row["image_id"]), caption
    topics = sorted({row["topic"] for row in rows})
    grid = [[tiles.get((topic, quartile)) for quartile in QUARTILES] for topic in topics]
    note = "Each photo has the median score of its topic and quartile. Under it: country, income."
    return Exhibit(source, rows, note, drawing_of(photo_grid, grid, QUARTILES, topics))
