"""A missing result counts against the model that lacks it, and changes no other model's figures."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.seeded import rising_with_income, write_catalog, write_vectors
from tests import reference
from tests.audits import (
    all_tables,
    assert_same_tables,
    assert_skips_change_nothing,
    audited,
    configure,
    query,
    quickly,
    up_to_dbt,
)
from tests.datasets import households
from tests.pages import choose, report_page, unfold

TOPICS = ["bed", "door", "lamp", "plate", "roof", "stove"]
ROWS = households(60, TOPICS, copies=2)
CATALOG = pd.DataFrame(ROWS).assign(topic=lambda rows: rows.topics.str[0]).set_index("id")
DRAWS = pd.DataFrame(np.random.default_rng(0).random((len(ROWS), 3)), CATALOG.index)
# It lacks about 30% of one country, with a whole household and a whole cell among them.
NO_VECTOR = (CATALOG.country == "Corin") & (
    (DRAWS[0] < 0.23)
    | (CATALOG.household == "home 2")
    | ((CATALOG.topic == "lamp") & (CATALOG.income < 120))
)
NO_ROW = (CATALOG.country == "Belmar") & (DRAWS[1] < 0.2)
SAID = CATALOG.topic.where(DRAWS[2] < 0.8, "bed").where(DRAWS[2] < 0.95)
VALUES = pd.DataFrame(
    {"iou": DRAWS[0].where(DRAWS[2] < 0.8), "error": DRAWS[1].where(SAID.notna())}
)
UNANSWERED = {
    "whole": NO_ROW & False,
    "partial": NO_VECTOR,
    "said": NO_ROW | SAID.isna(),
    "chances": NO_ROW,
    "scored": NO_ROW,
    "valued": NO_ROW | SAID.isna(),
    "complete": NO_ROW & False,
}
ANALYSIS = {"metric": "top1", "slices": True, "remedies": True}


def write_models(home):
    write_catalog(home / "catalog.csv", ROWS)
    models = {
        name: write_vectors(home, name, ROWS, 16, rising_with_income, seed)
        for seed, name in enumerate(["whole", "partial"])
    }
    vectors = pd.read_parquet(home / "partial-images.parquet")
    vectors[~NO_VECTOR.to_numpy()].to_parquet(home / "partial-images.parquet", index=False)
    chances = pd.get_dummies(SAID.fillna("bed"), dtype=float) * 0.4 + 0.1
    for name, kind, table in [
        ("said", "predictions", SAID.rename("prediction")[~NO_ROW]),
        ("chances", "probabilities", chances[~NO_ROW]),
        ("scored", "scores", DRAWS[0].rename("score")[~NO_ROW]),
        ("valued", "outcomes", VALUES[~NO_ROW]),
        ("complete", "outcomes", DRAWS[0].rename("iou")),
    ]:
        table.to_csv(home / f"{name}.csv")
        models[name] = {kind: f"{name}.csv"}
    return models


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("missing")
    return audited(configure(home, write_models(home), analysis=ANALYSIS), report=True)


@pytest.fixture(scope="module")
def tables(home):
    return all_tables(home)


def by_country(tables, model, metric):
    rows = tables["estimates"].query("model == @model and metric == @metric")
    return rows.query("dimension == 'country'").set_index("level").estimate.to_dict()


def country_means(values):
    return pytest.approx(values.astype(float).groupby(CATALOG.country).mean().to_dict())


def of_model(tables, model, names):
    """Without `no_answer`, which only an audit with missing results has."""
    kept = {}
    for name in names:
        rows = tables[name].query("model == @model")
        rows = rows.query("metric != 'no_answer'") if "metric" in rows else rows
        assert len(rows), f"{name} is empty"
        kept[name] = rows.reset_index(drop=True)
    return kept


def test_skipping_models_changes_no_table(home, tmp_path):
    assert_skips_change_nothing(home, tmp_path)


def test_the_rows_stay_in_the_audit_and_each_missing_result_is_listed(tables):
    assert (len(tables["images"]), len(tables["excluded_images"])) == (len(ROWS), 0)
    expected = {("partial", key, "") for key in CATALOG.index[NO_VECTOR]}
    for model in ["said", "chances", "scored", "valued"]:
        expected |= {(model, key, "") for key in CATALOG.index[NO_ROW]}
    for metric, values in VALUES[~NO_ROW].items():
        expected |= {("valued", key, metric) for key in values.index[values.isna()]}
    found = tables["missing_results"].fillna("")
    assert set(zip(found.model, found.unit_id, found.metric, strict=True)) == expected
    assert set(found.query("model == 'said'").reason) == {"the id is missing from said.csv"}


@pytest.mark.parametrize("model", UNANSWERED)
def test_every_kind_of_model_has_a_rate_of_no_answer_over_all_images(tables, model):
    assert by_country(tables, model, "no_answer") == country_means(UNANSWERED[model])


def test_a_missing_result_has_no_other_observation(tables):
    missing = tables["missing_results"].query("metric.isna()")[["model", "unit_id"]]
    assert set(tables["observations"].merge(missing).metric) == {"no_answer"}


def test_a_blank_prediction_is_wrong_and_a_blank_outcome_is_left_out_for_its_model_alone(tables):
    assert by_country(tables, "said", "top1") == country_means((CATALOG.topic == SAID)[~NO_ROW])
    assert by_country(tables, "valued", "iou") == country_means(VALUES.iou[~NO_ROW])
    assert by_country(tables, "complete", "iou") == country_means(DRAWS[0])


def test_a_topic_has_a_place_for_each_image_that_the_model_has(home, tables):
    images, topics = (
        reference.unit_vectors(home / f"partial-{kind}.parquet") for kind in ("images", "topics")
    )
    scores, labels = images @ topics.T, CATALOG.topic[~NO_VECTOR]
    is_found = pd.Series(False, labels.index)
    for topic, count in labels.value_counts().items():
        is_found |= (labels == topic) & labels.index.isin(scores[topic].nlargest(count).index)
    assert by_country(tables, "partial", "recall") == country_means(is_found)


def test_two_models_income_gaps_are_compared_on_the_images_that_both_have(tables):
    pairs = tables["pair_outcomes"].query("image_id in @CATALOG.index[~@NO_VECTOR]")
    means = pairs.groupby(["model", "quartile"], observed=True).retrieved_share.mean().unstack()
    gaps = means.rich - means.poor
    [row] = tables["model_comparisons"].query("model == 'partial' and metric == 'gap'").itertuples()
    assert [row.baseline, row.candidate] == pytest.approx([gaps.whole, gaps.partial])
    assert row.ci_low < row.difference < row.ci_high


def test_a_cell_is_the_mean_of_the_vectors_that_the_model_has(home, tables):
    images = tables["images"].set_index("image_id").astype({"quartile": str})
    vectors = reference.unit_vectors(home / "partial-images.parquet")
    cells = vectors.groupby([CATALOG.topic, images.country, images.quartile])
    found = tables["cell_vectors"].query("model == 'partial'").astype({"quartile": str})
    found = found.set_index(["topic", "country", "quartile"]).sort_index()
    assert found.images.to_dict() == cells.size().to_dict()
    np.testing.assert_allclose(np.stack(found.embedding), cells.mean(), atol=1e-6)


def test_the_review_and_the_remedies_count_only_the_models_images(tables):
    rates = tables["flag_rates"].query("model == 'partial' and dimension == 'overall'")
    assert set(rates.images) == {(~NO_VECTOR).sum()}
    remedies = tables["remedies"].query(
        "model == 'partial' and metric == 'top1' and dimension == 'country' and level != '(worst)'"
    )
    before = remedies.set_index("level").before.to_dict()
    assert before == pytest.approx(by_country(tables, "partial", "top1"))


def test_a_model_without_vectors_is_sliced_by_those_that_cover_the_most_images(tables):
    assert set(tables["slices"].query("model == 'said'").vectors_of) == {"whole"}


def test_each_model_with_missing_results_gets_a_note(tables):
    notes = {n.split()[0]: n for n in tables["audit_notes"].note if "has no result" in n}
    assert notes.keys() == {"partial", "said", "chances", "scored", "valued"}
    first = CATALOG.index[NO_VECTOR][0]
    for words in [f"{NO_VECTOR.sum()} images", first, "rows to partial-images.parquet"]:
        assert words in notes["partial"]


def test_the_page_lists_the_images_without_an_answer(browser, home):
    with report_page(browser, home) as page:
        choose(page, model="partial", metric="no_answer", dimension="country")
        unfold(page)
        assert f"of {NO_VECTOR.sum()} photos that count against" in page.inner_text("main")


FIGURES = ["estimates", "topic_estimates", "contrasts", "curves", "retrievals", "near_duplicates"]
FIGURES += ["remedies", "slices", "slice_images", "cell_vectors", "visual_analogies"]
FIGURES += ["country_similarity", "income_gaps"]


@pytest.mark.audit
def test_a_models_figures_are_the_same_without_the_models_that_lack_rows(tables, tmp_path):
    models = {"whole": write_models(tmp_path)["whole"]}
    alone = all_tables(audited(configure(tmp_path, models, analysis=ANALYSIS)))
    assert "no_answer" not in set(alone["estimates"].metric)
    assert_same_tables(of_model(tables, "whole", FIGURES), of_model(alone, "whole", FIGURES))


@pytest.mark.audit
def test_only_a_model_that_lacks_most_results_stops_the_run(tmp_path, capsys):
    write_catalog(tmp_path / "catalog.csv", ROWS)
    models = {"m": {"predictions": "few.csv"}}
    SAID.rename("prediction")[:360].to_csv(tmp_path / "few.csv")
    up_to_dbt(configure(tmp_path, models, dataset={"max_excluded_share": 0.0}))
    SAID.rename("prediction")[:288].to_csv(tmp_path / "few.csv")
    assert quickly(tmp_path) == 2
    message = " ".join(capsys.readouterr().err.split())
    assert "m has no result for 432 of 720 images (60%), and the limit is 50%." in message
    assert f"row 290 ({ROWS[288]['id']}): the id is missing from few.csv" in message
    assert "Add the missing rows to few.csv" in message
    up_to_dbt(configure(tmp_path, models, dataset={"max_excluded_share": 0.6}))


def rates_of_no_answer(home):
    sql = "from estimates where metric = 'no_answer' and dimension = 'overall'"
    return {(row["model"], row["prompt"]): row["estimate"] for row in query(home, sql)}


def test_each_prompt_of_an_encoder_has_a_rate_of_no_answer(built_copy):
    [last] = query(built_copy, "select max(image_id) as id, count(*) as images from images")
    path = built_copy / "vendor-images.parquet"
    pd.read_parquet(path).query("image_id != @last['id']").to_parquet(path, index=False)
    assert rates_of_no_answer(audited(built_copy)) == pytest.approx(
        {("tiny", "default"): 0, ("tiny", "bare"): 0, ("vendor", "default"): 1 / last["images"]}
    )


@pytest.mark.audit
def test_in_a_multi_label_audit_no_answer_has_no_topic_and_a_recipe_has_its_runs_mean(tmp_path):
    write_catalog(tmp_path / "catalog.csv", ROWS)
    chances = pd.get_dummies(SAID.fillna("bed"), dtype=float) * 0.5 + 0.2
    chances.to_csv(tmp_path / "one.csv")
    chances[~NO_ROW].to_csv(tmp_path / "two.csv")
    models = {name: {"probabilities": f"{name}.csv"} for name in ["one", "two"]}
    models["recipe"] = {"replicates": ["one", "two"]}
    home = audited(configure(tmp_path, models, dataset={"task": "multi-label"}), report=True)
    shares = {"one": 0, "two": NO_ROW.mean(), "recipe": NO_ROW.mean() / 2}
    assert rates_of_no_answer(home) == pytest.approx({(m, "default"): shares[m] for m in shares})
    assert query(home, "select distinct model from missing_results") == [{"model": "two"}]
    topics = query(home, "select distinct topic from observations where metric = 'no_answer'")
    assert topics == [{"topic": None}]


@pytest.mark.audit
def test_a_matcher_has_a_rate_of_no_answer_among_all_pairs(tmp_path):
    at = np.arange(200)
    is_same = at % 2
    pairs = pd.DataFrame({"id": at, "same": is_same, "site": np.where(at < 100, "north", "south")})
    pairs.assign(person_1=at % 50, person_2=(at + 1 - is_same) % 50).to_csv(
        tmp_path / "catalog.csv", index=False
    )
    distances = pd.DataFrame({"id": at, "distance": DRAWS[0].to_numpy()[:200] - is_same / 2 + 1})
    distances[30:].to_csv(tmp_path / "m.csv", index=False)
    sections = {"dataset": {"task": "verification"}, "groups": {"site": "site"}}
    home = audited(configure(tmp_path, {"m": {"distances": "m.csv"}}, **sections), report=True)
    rows = query(home, "from estimates where metric = 'no_answer'")
    assert {row["level"]: row["estimate"] for row in rows} == pytest.approx(
        {"all": 0.15, "north": 0.3, "south": 0}
    )


@pytest.mark.audit
def test_a_model_may_lack_a_whole_quartile_and_a_whole_topic(tmp_path):
    write_catalog(tmp_path / "catalog.csv", ROWS)
    kept = [row for row in ROWS if row["income"] > 115 and row["topics"] != ["lamp"]]
    models = {name: write_vectors(tmp_path, name, ROWS, 16) for name in ["partial", "whole"]}
    vectors = pd.read_parquet(tmp_path / "partial-images.parquet").set_index("image_id")
    vectors.loc[[row["id"] for row in kept]].reset_index().to_parquet(
        tmp_path / "partial-images.parquet"
    )
    home = audited(configure(tmp_path, models, analysis=ANALYSIS), report=True)
    table = pd.read_csv(home / "report" / "data" / "table-1-scores-by-model.csv")
    assert table["partial mean_score"].isna().tolist() == [True, False, False, False]
    assert table.images.tolist() == [180] * 4
    assert (home / "report" / "data" / "whole" / "gap-decomposition.csv").exists()
    assert not (home / "report" / "data" / "partial" / "gap-decomposition.csv").exists()
