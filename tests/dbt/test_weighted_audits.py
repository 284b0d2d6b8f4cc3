"""Whole audits with sampling weights. A whole weight must give the same figures as that many copies
of the row do, in the same cluster, and the figures must be scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from benchmarks.seeded import rising_with_income, write_catalog, write_vectors
from tests import scans, scenes
from tests.audits import all_tables, assert_same_tables, audited, configure
from tests.datasets import households

SERIES = "model prompt metric dimension level"
# For each table, its key and then the figures that must be those of the copies.
FIGURES = {
    "estimates": (SERIES, "estimate"),
    "topic_estimates": (f"{SERIES} topic", "estimate prevalence"),
    "comparisons": (f"baseline_model {SERIES}", "baseline candidate"),
    "prevalences": ("topic dimension level", "prevalence"),
    "thresholds": ("model topic", "threshold"),
    "curves": ("model curve topic dimension level threshold", "x y"),
    "chance_baselines": ("model metric", "chance"),
    "worst_levels": (SERIES, "missing_share merit"),
    "confusions": ("model dimension level topic predicted", "share"),
    "particular_confusions": ("model dimension topic predicted", "share other_share"),
    "held_equal_gaps": ("model dimension held_equal", "gap held_gap share_compared"),
    "gaps_within": ("model dimension within level", "worst best"),
    "label_mix": ("model dimension topic", "share other_share estimate contribution"),
    "intersections": ("model label", "estimate"),
}


def with_weights(table, seed=0):
    """Whole weights from 1 to 6, which are larger in every other row."""
    weights = np.random.default_rng(seed).integers(1, 3, len(table))
    return table.assign(w=weights * np.where(np.arange(len(table)) % 2, 3, 1))


def copies(table):
    """Each row as often as its weight says."""
    table = table.loc[table.index.repeat(table.w)]
    return table.assign(id=table.id + "/" + table.groupby(level=0).cumcount().astype(str), w=1)


def assert_same_figures(weighted, copied, name, keys, figures, where="index == index"):
    found, expected = (
        tables[name].query(where).set_index(keys.split())[figures.split()].sort_index()
        for tables in (weighted, copied)
    )
    assert len(found), name
    pd.testing.assert_frame_equal(found, expected, atol=1e-9, obj=name)


def pets():
    """`biased` takes the dogs of poor homes for cats, and `partial` lacks some results."""
    generator, count = np.random.default_rng(0), 1500
    table = pd.DataFrame({"id": [f"p{at}" for at in range(count)]})
    table["owner"] = generator.integers(300, size=count)
    table["wealth"] = np.array(["poor", "middle", "rich"])[table.owner % 3]
    table["site"] = generator.choice(["north", "south"], count)
    is_poor = table.wealth == "poor"
    is_dog = generator.random(count) < np.where(is_poor, 0.6, 0.3)
    table["label"] = np.where(is_dog, "dog", generator.choice(["cat", "hen"], count))
    chance = 0.05 + 0.05 * is_dog + is_poor * (0.1 * is_dog + 0.7 * (table.site == "south"))
    wrong = table.label.map({"dog": "cat", "cat": "hen", "hen": "dog"})
    table["biased"] = table.label.where(generator.random(count) > chance, wrong)
    table["partial"] = table.label.where(generator.random(count) > 0.1, wrong)
    table["loss"] = generator.exponential(1 + is_poor)
    return with_weights(table).assign(has_result=generator.random(count) > 0.03)


def audit_pets(home, table, weight="w"):
    home.mkdir(exist_ok=True)
    table.to_csv(home / "catalog.csv", index=False)
    table[table.has_result].to_csv(home / "partial.csv", index=False)
    table[["id", "loss"]].to_csv(home / "losses.csv", index=False)
    models = {
        "biased": {"predictions": "catalog.csv", "columns": {"prediction": "biased"}},
        "partial": {"predictions": "partial.csv", "columns": {"prediction": "partial"}},
        "losses": {"outcomes": "losses.csv", "lower_is_better": ["loss"]},
    }
    groups = {"wealth": {"column": "wealth", "order": ["poor", "middle", "rich"]}, "site": "site"}
    dataset = {"columns": {"cluster": "owner", "weight": weight}, "positive": "dog"}
    configure(home, models, dataset=dataset, groups=groups, analysis={"slices": True})
    return all_tables(audited(home))


@pytest.fixture(scope="module")
def weighted(tmp_path_factory):
    return audit_pets(tmp_path_factory.mktemp("weighted"), pets())


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    return audit_pets(tmp_path_factory.mktemp("copied"), copies(pets()), weight=False)


@pytest.mark.parametrize("name", sorted(FIGURES.keys() - {"thresholds", "curves"}))
def test_a_classifiers_figures_are_those_of_copies(weighted, copied, name):
    assert_same_figures(weighted, copied, name, *FIGURES[name])


def test_levels_are_pooled_by_their_weights(weighted, copied):
    means = "metric in ['top1', 'loss', 'true_positive_rate', 'precision']"
    assert_same_figures(weighted, copied, "contrasts", f"{SERIES} topic", "other", means)
    assert_same_figures(weighted, copied, "trends", "model metric topic dimension", "slope", means)


def test_a_classifiers_figures_are_scikit_learns(weighted):
    poor = pets().query("wealth == 'poor'")
    labels, is_dog = (poor.label, poor.biased), (poor.label == "dog", poor.biased == "dog")
    expected = {
        "top1": metrics.accuracy_score(*labels, sample_weight=poor.w),
        "mean_per_class_recall": metrics.balanced_accuracy_score(*labels, sample_weight=poor.w),
        "precision": metrics.precision_score(*is_dog, sample_weight=poor.w),
        "f1": metrics.f1_score(*is_dog, sample_weight=poor.w),
    }
    found = weighted["estimates"].query("model == 'biased' and level == 'poor'").set_index("metric")
    assert dict(found.estimate[list(expected)]) == pytest.approx(expected)
    kish = poor.w.sum() ** 2 / (poor.w**2).sum()
    assert list(found.loc["top1", ["observations", "effective_size"]]) == pytest.approx(
        [len(poor), kish]
    )
    assert weighted["levels"].set_index("level").effective_size["poor"] == pytest.approx(kish)


def test_the_default_tolerance_is_a_tenth_of_the_weighted_deviation(weighted):
    [found] = weighted["model_metrics"].query("metric == 'loss'").default_tolerance
    assert found == pytest.approx(np.cov(pets().loss, aweights=pets().w) ** 0.5 / 10)


def without_settings(tables):
    """Without what records the catalog's own text and the settings."""
    summary = tables["dataset_summary"].drop(columns=["catalog_hash", "weight_column"])
    return tables | {"dataset_summary": summary, "audit_settings": pd.DataFrame()}


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_scaling_the_weights_changes_no_table(weighted, tmp_path, factor):
    scaled = audit_pets(tmp_path, pets().assign(w=pets().w * factor))
    del scaled["models"]  # a model's revision is a hash of its file, which has the weights too
    expected = {name: weighted[name] for name in scaled}
    assert_same_tables(without_settings(scaled), without_settings(expected), tolerance=1e-7)


@pytest.mark.audit
def test_equal_weights_change_no_figure_and_zero_leaves_a_row_out(tmp_path):
    table = pets().assign(w=lambda rows: np.where(rows.owner < 30, 0, 0.3))
    found = audit_pets(tmp_path / "equal", table)
    expected = audit_pets(tmp_path / "plain", table[table.w > 0], weight=False)
    assert set(found["excluded_images"].category) == {"weight"}
    assert not found["excluded_images"].is_fault.any()
    differing = {"excluded_images", "dataset_summary", "audit_settings", "models", "findings"}
    names = found.keys() - differing - {"audit_notes"}
    assert_same_tables(*({n: each[n] for n in names} for each in (found, expected)), 1e-7)
    assert (found["estimates"].effective_size == found["estimates"].observations).all()


def scored_scans():
    table = with_weights(scans.scans(500))
    for seed, name in enumerate(["a", "b"]):
        logits = np.random.default_rng(seed).normal(2 * (table[scans.LABELS] == 1) - 1).round(1)
        table[[f"{name} {label}" for label in scans.LABELS]] = 1 / (1 + np.exp(-logits))
    return table


def audit_scans(home, table):
    home.mkdir(exist_ok=True)
    table.to_csv(home / "catalog.csv", index=False)
    for name in "ab":
        scores = table.set_index("id").filter(like=f"{name} ")
        scores.set_axis(scans.LABELS, axis=1).to_csv(home / f"{name}.csv")
    models = {name: {"probabilities": f"{name}.csv"} for name in "ab"}
    models["b"]["threshold"] = {"false_positive_rate": 0.1}
    dataset = {"task": "multi-label", "uncertain_label": "unknown"}
    dataset["columns"] = {"topics": scans.LABELS, "cluster": "patient", "weight": "w"}
    models["recipe"] = {"replicates": ["a", "b"]}
    configure(home, models, dataset=dataset, groups={"sex": "sex", "age": "age"})
    return all_tables(audited(home))


@pytest.mark.audit
def test_scores_of_several_labels(tmp_path):
    table = scored_scans()
    weighted, copied = (
        audit_scans(tmp_path / "w", table),
        audit_scans(tmp_path / "c", copies(table)),
    )
    for name in ["estimates", "topic_estimates", "prevalences", "thresholds", "curves"]:
        assert_same_figures(weighted, copied, name, *FIGURES[name])
    known = table.query("sex == 'F' and edema >= 0")
    truth, score = known.edema, known["a edema"]
    expected = {
        "auroc": metrics.roc_auc_score(truth, score, sample_weight=known.w),
        "average_precision": metrics.average_precision_score(truth, score, sample_weight=known.w),
        "brier": metrics.brier_score_loss(truth, score, sample_weight=known.w),
        "f1": metrics.f1_score(truth, score >= 0.5, sample_weight=known.w),
    }
    found = weighted["topic_estimates"].query("model == 'a' and level == 'F' and topic == 'edema'")
    assert dict(found.set_index("metric").estimate[list(expected)]) == pytest.approx(expected)
    women = weighted["estimates"].query("level == 'F' and metric == 'auroc'").set_index("model")
    assert women.effective_size["recipe"] == pytest.approx(women.effective_size["a"])
    assert women.effective_size["a"] < 0.8 * women.observations["a"]


@pytest.mark.audit
def test_pairs_of_photos(tmp_path):
    generator = np.random.default_rng(0)
    first = generator.integers(100, size=1500)
    second = np.where(
        generator.random(1500) < 0.3, first, (first + 2 * generator.integers(1, 9, 1500)) % 100
    )
    table = pd.DataFrame({"id": [f"p{at}" for at in range(1500)], "person_1": first})
    table = with_weights(table.assign(person_2=second, skin=np.where(first % 2, "dark", "light")))
    table["distance"] = generator.normal(3.0 * (first != second) - 0.7 * (first % 2))
    found = []
    for name, rows in {"weighted": table, "copied": copies(table)}.items():
        model = {"distances": "catalog.csv", "threshold": {"false_match_rate": 0.05}}
        dataset = {"task": "verification", "columns": {"weight": "w"}}
        home = configure(tmp_path / name, {"m": model}, dataset=dataset, groups={"skin": "skin"})
        rows.to_csv(home / "catalog.csv", index=False)
        found.append(all_tables(audited(home)))
    for name in ["estimates", "thresholds", "chance_baselines"]:
        assert_same_figures(*found, name, *FIGURES[name])
    weighted, copied = (tables["estimates"].eval("ci_high - ci_low") for tables in found)
    assert (weighted > 0.95 * copied).all()  # copies share their people, and so prove no more


@pytest.mark.audit
def test_a_detectors_figures_are_those_of_pycocotools_on_copied_photos(tmp_path):
    truth = scenes.made_up(60)
    results = scenes.detected(truth)[400:]
    for at, result in enumerate(results):  # the order of ties would differ among the copies
        result["score"] = 0.99 * result["score"] + at * 1e-6
    for image in truth["images"]:
        image["sample_weight"] = image["id"] % 4
    scenes.planned(tmp_path, truth, results, groups={"light": "light"})
    found = all_tables(audited(tmp_path))["estimates"].query("level == 'all'").set_index("metric")

    def repeated(records, photo):
        return [
            each | {key: each[key] + 10_000 * copy for key in ("id", "image_id") if key in each}
            for each in records
            for copy in range(each[photo] % 4)
        ]

    truth["images"] = repeated(truth["images"], "id")
    truth["annotations"] = repeated(truth["annotations"], "image_id")
    expected = scenes.evaluated(truth, repeated(results, "image_id")).stats[[0, 1, 8]]
    assert list(found.estimate[["ap", "ap50", "average_recall"]]) == pytest.approx(expected, 1e-9)


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """The catalog and the tables of an audit of vectors with incomes, with every analysis."""
    home, rows = tmp_path_factory.mktemp("street"), households(48, copies=2)
    catalog = with_weights(pd.DataFrame(rows)).rename(columns={"w": "sample_weight"})
    write_catalog(home / "catalog.csv", catalog.to_dict("records"))
    model = write_vectors(home, "m", rows, 32, rising_with_income)
    configure(home, {"m": model}, analysis={"slices": True, "remedies": True})
    return catalog.rename(columns={"id": "image_id"}), all_tables(audited(home))


def test_the_papers_tables_have_weighted_figures_and_plain_counts(street):
    catalog, tables = street
    pairs = tables["pair_outcomes"].merge(catalog[["image_id", "sample_weight"]])
    poor = pairs[pairs.quartile == "poor"]
    weights, recall = poor.sample_weight, tables["recall_by_quartile"].iloc[0]
    assert recall.recall == pytest.approx(np.average(poor.retrieved_share, weights=weights))
    assert (recall.relevant, recall.retrieved) == (len(poor), poor.is_retrieved.sum())
    by_topic = tables["recall_by_topic"].set_index("topic").retrieved
    assert dict(by_topic) == dict(pairs.groupby("topic").is_retrieved.sum())

    scores = tables["score_by_quartile"].iloc[0]
    assert scores.mean_score == pytest.approx(np.average(poor.score, weights=weights))
    assert scores.score_stddev == pytest.approx(np.cov(poor.score, aweights=weights) ** 0.5)
    below = np.average(poor.score < 0.25, weights=weights)
    assert scores.share_below_threshold == pytest.approx(below)
    ordered = poor.sort_values("score")
    places = ordered.sample_weight.cumsum() - ordered.sample_weight / 2
    wanted = places.min() + np.array([0.05, 0.5, 0.95]) * np.ptp(places)
    found = scores[["score_p05", "median_score", "score_p95"]]
    assert list(found) == pytest.approx(np.interp(wanted, places, ordered.score))

    repeated = pairs.merge(catalog[["image_id", "income"]]).loc[
        lambda t: t.index.repeat(t.sample_weight)
    ]
    rho = tables["income_correlation"].set_index("unit").rho["image"]
    assert rho == pytest.approx(repeated.score.corr(repeated.income, "spearman"))


def test_slices_flags_and_remedies_are_weighted(street):
    catalog, tables = street
    hits = tables["outcomes"].query("metric == 'top1'").merge(catalog, on="image_id")
    before = tables["remedies"].query("metric == 'top1' and level == 'all'").before
    assert list(before) == pytest.approx([np.average(hits.value, weights=hits.sample_weight)] * 3)

    flagged = tables["flagged_images"].query("flag == 'suspect label'").image_id
    rate = tables["flag_rates"].query("flag == 'suspect label' and level == 'all'").iloc[0]
    assert rate.flagged == len(flagged) > 0
    is_flagged = catalog.image_id.isin(flagged)
    assert rate.rate == pytest.approx(np.average(is_flagged, weights=catalog.sample_weight))

    first = tables["slices"].iloc[0]
    members = tables["slice_images"].query("slice == @first.slice").image_id
    rows = tables["outcomes"].query("metric == @first.metric").merge(catalog, on="image_id")
    rows = rows.assign(is_in=rows.image_id.isin(members), total=rows.value * rows.sample_weight)
    inside, outside = (
        rows[rows.is_in == side].groupby("topic")[["total", "sample_weight"]].sum()
        for side in (True, False)
    )
    assert first.estimate == pytest.approx(inside.total.sum() / inside.sample_weight.sum())
    rest = (outside.total / outside.sample_weight)[inside.index]
    assert first.other == pytest.approx(np.average(rest, weights=inside.sample_weight))
