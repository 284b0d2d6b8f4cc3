"""Files of outcomes with a value for each label of an image, long and wide."""

import numpy as np
import pandas as pd
import pytest

import gaplens
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from tests.audits import audited, configure
from tests.datasets import needs_shared_data
from tests.plans import planned, rows_and_notes

SCANS = pd.DataFrame({"id": ["a", "b"]})
EXPECTED = {("a", "liver"): 0.9, ("a", "spleen"): 0.5, ("b", "liver"): 0.7}


def read(home, text, **settings):
    (home / "m.csv").write_text(text)
    return rows_and_notes(planned(home, SCANS, {"m": {"outcomes": "m.csv", **settings}}), "m")


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("id,topic,dice\na,liver,0.9\na,spleen,0.5\nb,liver,0.7\n", {}),
        ("id;Organ;dice\na;Liver;0,9\na;spleen;50%\nb;liver;0,7\nb;spleen;\nb;mean;0,7\n", {}),
        (
            "id,part,x\na,liver,.9\na,spleen,.5\nb,liver,.7\n",
            {"columns": {"topic": "part", "dice": "x"}},
        ),
        ("id,Liver,spleen,Average\na,0.9,0.5,0.7\nb,0.7,nan,0.7\n", {"metric": "dice"}),
    ],
)
def test_long_and_wide_files_give_the_same_rows(tmp_path, text, settings):
    rows, _ = read(tmp_path, text, **settings)
    assert {row["metric"] for row in rows} == {"dice"}
    assert {(r["image_id"], r["topic"]): r["value"] for r in rows if r["value"]} == EXPECTED


def test_a_column_of_true_labels_does_not_make_a_file_long(tmp_path):
    rows, _ = read(tmp_path, "id,label,dice\na,liver,0.9\nb,spleen,0.7\n")
    assert [row["topic"] for row in rows] == [None, None]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("id,part,dice\na,x,1\na,y,0\n", {}, r'row 3: .* columns = \{ topic = "yours" \}'),
        (
            "id,topic,dice\na,x,1\na,y,0\na,x,0\n",
            {},
            "row 4: 'a' already has another value for 'x'",
        ),
        ("id,topic,dice\na,x,1\na,,0\n", {}, "row 3: the topic is blank"),
        ("id,topic,dice\na,x,1\na,y,0\n", {"metric": "dice"}, "Remove `metric`"),
        ("id,liver\na,1\n", {"metric": "top1"}, "Give `metric` another name"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, settings, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **settings)


def test_one_metric_cannot_be_by_label_for_only_some_models(tmp_path):
    (tmp_path / "m.csv").write_text("id,dice\na,0.5\n")
    models = {"m": {"outcomes": "m.csv"}, "wide": {"outcomes": "m.csv", "metric": "dice"}}
    with pytest.raises(InputError, match="Only one of m and wide has 'dice' for each label"):
        rows_and_notes(planned(tmp_path, SCANS, models), "m")


def scores(rows, seed):
    """Two easy organs and a hard one."""
    means = {"liver": 0.95, "spleen": 0.9, "prostate": 0.5}
    noise = np.random.default_rng(seed).normal(0, 0.02, (rows, 3))
    return pd.DataFrame(np.array([*means.values()]) + noise, columns=[*means])


@pytest.mark.audit
@pytest.mark.parametrize("scale", [1, 0.001])
def test_an_organ_that_one_group_lacks_makes_no_gap_and_hides_none(scale):
    sex, fair = np.tile(["f", "m"], 100), scores(200, 2)
    fair.loc[sex == "f", "prostate"] = np.nan
    unfair = fair.assign(liver=fair.liver - 0.05 * (sex == "f"))
    models = {"fair": scale * fair, "unfair": scale * unfair}
    found = gaplens.by_group(None, models, sex, metric="dice")
    overall = found.sql("from estimates where (model, dimension) = ('fair', 'overall')")
    assert list(overall.estimate) == pytest.approx([scale * fair.mean().mean()])
    assert list(found.table("ranked_gaps")[["model", "level"]].sum(axis=1)) == ["unfairf"]


@pytest.mark.audit
def test_a_gap_in_a_rare_organ_is_not_explained_by_an_unrelated_column():
    """The rare organ has a third of the mean, but a twentieth of the values."""
    at, values = np.arange(600), scores(600, 1)
    values["prostate"] = (values.prostate - 0.3 * (at % 2)).where(at < 60)
    found = gaplens.by_group(None, values, {"site": at % 2, "day": at % 3}, metric="dice")
    [row] = found.sql("from held_equal_gaps where dimension = 'site'").itertuples()
    assert (row.held_equal, row.verdict) == ("day", "remains")
    assert row.held_gap == pytest.approx(0.1, abs=0.01)


@needs_shared_data
@pytest.mark.audit
def test_the_organs_dice_is_the_known_one(tmp_path):
    """The file of scores is the catalog, so scans that were never scored are no missing results."""
    dice, scans = (str(DATA / "organ_dice" / n) for n in ("dsc_ResEncL.csv", "metaTotalSeg.csv"))
    ids = {"columns": {"image_id": "name"}}
    configure(
        tmp_path,
        {"m": {"outcomes": dice, "metric": "dice", **ids}},
        dataset={"catalog": dice, **ids},
        groups={"gender": {"column": "gender", "file": scans}},
    )
    rows = gaplens.open(audited(tmp_path)).sql("from estimates where level != '(missing)'")
    expected = {"all": 0.826644, "f": 0.818991, "m": 0.834613}
    assert dict(zip(rows.level, rows.estimate, strict=True)) == pytest.approx(expected, abs=1e-6)
