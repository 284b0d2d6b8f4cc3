"""One audit with a cause planted for each model, and an `exclude` file."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter
from scipy import stats

from benchmarks import causes
from benchmarks.seeded import write_catalog
from embeddings.vectors.blocks import write_blocks
from gaplens.home import Home
from gaplens.warehouse import open_warehouse
from tests import reference
from tests.audits import audited, column, configure, query

TOPICS = ["bed", "door", "sofa", "stove"]
PHOTOS, LISTED = 2400, 500
KINDS_OF_PHOTO = 120


def write_photos(home):
    """From the sharpest to the blurriest. Their size and light have nothing to do with that."""
    generator = np.random.default_rng(0)
    for at in range(KINDS_OF_PHOTO):
        noise = generator.integers(0, generator.integers(100, 256), (224, 224), np.uint8)
        photo = Image.fromarray(noise).filter(ImageFilter.GaussianBlur(0.5 + at / 50))
        photo.crop((0, 0, 224, generator.integers(100, 104))).save(home / f"{at}.bmp")


@pytest.fixture(scope="module")
def truth():
    """Poor photos are blurrier. Each photographer shoots both groups, at one site."""
    generator = np.random.default_rng(0)
    rows = pd.DataFrame({"id": [f"={at}" for at in range(PHOTOS + LISTED)]})
    size = len(rows)
    rows["cluster"] = generator.integers(150, size=size)
    rows["site"] = np.array(["north", "south", "west"])[rows.cluster % 3]
    is_poor = (generator.random(size) < 0.5) | (rows.index >= PHOTOS)
    rows["wealth"] = np.where(is_poor, "poor", "rich")
    rows["topic"] = generator.choice(TOPICS, size)
    blur = stats.norm.cdf(generator.normal(np.where(is_poor, 0.6, -0.6)))
    rows["path"] = [f"{int(each * KINDS_OF_PHOTO)}.bmp" for each in blur]

    def wrong_with(chance):
        others = (rows.topic.map(TOPICS.index) + generator.integers(1, 4, size)) % 4
        return rows.topic.where(generator.random(size) > chance, np.array(TOPICS)[others])

    rows["blurred"] = wrong_with(0.9 * blur)
    rows["biased"] = wrong_with(0.1 + 0.4 * (is_poor & (rows.site == "south")))
    is_confused = is_poor & (rows.topic == "bed") & (generator.random(size) < 0.4)
    rows["confused"] = wrong_with(0.2).mask(is_confused, "sofa").mask(rows.index % 40 == 0, "")
    return rows


@pytest.fixture(scope="module")
def home(tmp_path_factory, truth):
    home = tmp_path_factory.mktemp("causes")
    write_photos(home)
    catalog = truth[["id", "path", "cluster", "site", "wealth"]].to_dict("records")
    rows = [row | {"topics": [topic]} for row, topic in zip(catalog, truth.topic, strict=True)]
    write_catalog(home / "catalog.csv", rows)
    models = {name: {"predictions": f"{name}.csv"} for name in ("blurred", "biased", "confused")}
    for name in models:
        truth[:PHOTOS].assign(prediction=truth[name])[["id", "prediction"]].to_csv(
            home / f"{name}.csv", index=False
        )
    # To this model a bed and a sofa are one.
    vectors = np.eye(4, dtype=np.float32)[[0, 1, 0, 3]]
    write_blocks(home / "topics.parquet", "topic", [(TOPICS, vectors)])
    images = vectors[truth.topic.map(TOPICS.index)]
    write_blocks(home / "images.parquet", "image_id", [(list(truth.id), images)])
    models["tied"] = {"image_vectors": "images.parquet", "text_vectors": "topics.parquet"}
    lines = [f"m,'{image_id},bed,mislabelled" for image_id in [*truth.id[PHOTOS:], "stray"]]
    (home / "review.csv").write_text("\n".join(["model,image_id,suggested,reason", *lines]))
    return audited(
        configure(
            home,
            models,
            dataset={"exclude": "review.csv", "max_excluded_share": 0.0},
            groups={"wealth": "wealth", "site": "site", "both": ["brightness", "site"]},
        )
    )


@pytest.fixture(scope="module")
def evaluated(truth):
    return truth[:PHOTOS].assign(household=truth.cluster)


def table(home, name, where="true"):
    with open_warehouse(Home(home)) as database:
        return database.sql(f"from {name} where {where}").df()


def test_confusions_count_each_wrong_answer_and_blank(home, evaluated):
    found = table(home, "confusions", "model = 'confused' and dimension = 'wealth'")
    assert (found.predicted.isna() == (found.kind == "no answer")).all()
    found = found.fillna({"predicted": ""}).set_index(["level", "topic", "predicted"])
    shares = evaluated.groupby(["wealth", "topic"]).confused.value_counts(normalize=True)
    wrong = {key: share for key, share in shares.items() if key[1] != key[2]}
    assert found.share.to_dict() == pytest.approx(wrong)
    assert found.images.sum() == (evaluated.confused != evaluated.topic).sum()


def test_a_tie_is_called_a_tie(home):
    found = table(home, "confusions", "model = 'tied' and dimension = 'overall'")
    assert sorted(zip(found.topic, found.kind, found.share, strict=True)) == [
        ("bed", "tie", 1),
        ("sofa", "tie", 1),
    ]


def test_only_the_planted_confusion_is_particular(home, evaluated):
    where = "is_particular and model in ('confused', 'tied')"
    [row] = table(home, "particular_confusions", where).itertuples()
    assert (row.dimension, row.level, row.topic, row.predicted) == ("wealth", "poor", "bed", "sofa")
    beds = evaluated[evaluated.topic == "bed"]
    shares = (beds.confused == "sofa").groupby(beds.wealth).mean()
    assert [row.share, row.other_share] == pytest.approx([shares.poor, shares.rich])
    assert 0 < row.ci_low < 0.4 * (1 - 0.2 / 3) < row.ci_high


def verdicts(home, model):
    found = table(home, "held_equal_gaps", f"model = '{model}' and dimension = 'wealth'")
    return found.set_index("held_equal")


def test_a_gap_that_is_all_blur_vanishes_with_sharpness_held_equal(home):
    gaps = verdicts(home, "blurred")
    assert set(gaps.verdict[["topic", "site", "resolution"]]) == {"remains"}
    assert set(gaps.verdict[["sharpness", "photo quality"]]) == {"explained"}
    assert abs(gaps.held_gap["sharpness"]) < 0.04 < 0.25 < gaps.gap["sharpness"]


def test_a_gap_that_is_not_blur_stays(home):
    gaps = verdicts(home, "biased")
    assert set(gaps.verdict) == {"remains"}
    assert {"topic and site", "site and photo quality"} <= set(gaps.index[gaps.kind == "pair"])


def jackknifed_gap(evaluated, row, model):
    """The gap between a site and the rest with wealth held equal, and its standard error."""
    assert row.best_level == "(rest)"
    ends = evaluated.assign(
        is_right=evaluated[model] == evaluated.topic, is_rest=evaluated.site != row.worst_level
    )

    def gap(part):
        cells = part.groupby(["wealth", "is_rest"]).is_right
        rates, sizes = cells.mean().unstack(), cells.size().unstack()
        return np.average(rates[True] - rates[False], weights=1 / (1 / sizes).sum(axis=1))

    return gap(ends), reference.jackknife(ends, gap)[0]


def test_a_held_gap_is_mantel_haenszels_with_a_corrected_jackknife(home, evaluated):
    where = "model = 'biased' and dimension = 'site' and held_equal = 'wealth'"
    [row] = table(home, "held_equal_gaps", where).itertuples()
    gap, error = jackknifed_gap(evaluated, row, "biased")
    t = stats.t.isf(0.025 / 3, 50 - 1)  # three sites, of 50 clusters each
    assert (row.held_gap, row.share_compared) == pytest.approx((gap, 1))
    assert row.ci_high - row.held_gap == pytest.approx(t * error, 1e-4)


def test_where_no_gap_is_sure_the_things_held_equal_share_the_five_percent(home, evaluated):
    found = table(home, "held_equal_gaps", "model = 'confused' and dimension = 'site'")
    assert set(found.verdict) == {"cannot tell"}
    [row] = found[found.held_equal == "wealth"].itertuples()
    error = jackknifed_gap(evaluated, row, "confused")[1]
    assert row.ci_high - row.held_gap == pytest.approx(
        stats.t.isf(0.025 / 3 / len(found), 50 - 1) * error, 1e-4
    )


@pytest.mark.audit
def test_alike_images_that_share_a_row_are_still_left_out_one_at_a_time(tmp_path, truth):
    rows = truth[:450].assign(household=truth.id)  # the catalog has no clusters
    rows[["id", "topic", "site", "wealth"]].to_csv(tmp_path / "catalog.csv", index=False)
    rows.assign(prediction=rows.biased)[["id", "prediction"]].to_csv(
        tmp_path / "m.csv", index=False
    )
    groups = {"wealth": "wealth", "site": "site"}
    home = audited(configure(tmp_path, {"m": {"predictions": "m.csv"}}, groups=groups))

    [row] = table(
        home, "held_equal_gaps", "dimension = 'site' and held_equal = 'wealth'"
    ).itertuples()
    gap, error = jackknifed_gap(rows, row, "biased")
    t = stats.t.isf(0.025 / 3, sum(rows.site == row.worst_level) - 1)
    assert (row.held_gap, row.share_compared) == pytest.approx((gap, 1))
    assert row.ci_high - row.held_gap == pytest.approx(t * error, 1e-4)

    within = table(home, "gaps_within", "dimension = 'wealth' and within = 'site'")
    rates = (rows.biased == rows.topic).groupby([rows.wealth, rows.site]).mean()
    assert within.set_index("level").worst.to_dict() == pytest.approx(rates["poor"].to_dict())


def test_the_gap_within_each_site_is_sure_only_where_it_was_planted(home, evaluated):
    where = "model = 'biased' and dimension = 'wealth' and within = 'site'"
    found = table(home, "gaps_within", where).set_index("level")
    rates = (evaluated.biased == evaluated.topic).groupby([evaluated.wealth, evaluated.site]).mean()
    assert found.worst.to_dict() == pytest.approx(rates["poor"].to_dict())
    assert found.gap.to_dict() == pytest.approx((rates["rich"] - rates["poor"]).to_dict())
    assert found.verdict.tolist() == ["cannot tell", "differs", "cannot tell"]


def test_a_measure_serves_in_an_intersection_and_adds_no_other_dimension(home):
    assert column(home, "select dimension from dimensions") == ["wealth", "site", "both"]
    both = table(home, "photo_quality join image_groups using (image_id)", "dimension = 'both'")
    assert len(both) == PHOTOS
    bins = both.groupby(both.level.str.partition(" / ")[0]).ngroup()
    assert len(set(zip(bins, pd.qcut(both.brightness, 4), strict=True))) == bins.nunique() == 4


def test_listed_images_are_excluded_without_being_faults(home, evaluated):
    assert query(
        home, "select category, reason, is_fault, count(*) as n from excluded_images group by all"
    ) == [{"category": "exclude", "reason": "mislabelled", "is_fault": False, "n": LISTED}]
    levels = table(home, "exclusions_by_level", "dimension = 'wealth'").set_index("level")
    assert levels.excluded_by_user.to_dict() == {"poor": LISTED, "rich": 0}
    assert levels.is_uneven.to_dict() == {"poor": True, "rich": False}
    assert any("lacks 1 of the ids" in note for note in column(home, "from audit_notes"))


def test_each_cannot_tell_says_how_much_data_it_needs(home):
    keys = "model, prompt, metric, dimension"
    for question, name, columns in [
        ("disparity", "disparities", keys),
        ("comparison", "comparisons", f"{keys}, baseline_model, level"),
    ]:
        needed = f"from data_needed where question = '{question}' and more_clusters >= 0"
        # Scores that are all the same have a tolerance of 0, which no amount of data reaches.
        varying = "semi join (from model_metrics where tolerance > 0) using (model, prompt, metric)"
        unsure = f"from {name} {varying} where verdict = 'cannot tell'"
        found, expected = (
            query(home, f"select {columns} {rows} order by all") for rows in (needed, unsure)
        )
        assert found == expected != []


def test_an_encoders_photos_are_held_equal_unasked(built):
    assert set(column(built, "select held_equal from held_equal_gaps where kind = 'quality'")) == {
        *["resolution", "brightness", "sharpness", "photo quality"]
    }
    assert column(built, "select dimension from dimensions") == ["quartile", "country", "region"]


@pytest.mark.audit
def test_two_rare_errors_in_five_photos_are_no_gap_within_a_label(tmp_path):
    """Newcombe's interval found such a gap for a quarter of these fair models."""
    layout = causes.LAYOUTS["40 levels of 25 independent images"]
    assert causes.explanations(tmp_path, layout, 40)["fair: a gap within"] <= 0.1
