"""Catalogs in which each label is a yes-or-no question."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import gaplens
from benchmarks.shared import DATA
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.preflight import check_names
from gaplens.steps.settings import load_settings
from tests import catalogs
from tests.audits import DbtIsNext, configure, up_to_dbt
from tests.datasets import needs_shared_data
from tests.plans import planned

IDS = pd.DataFrame({"id": ["a", "b", "c"]})
HOT = IDS.assign(Mass=[1, 0, 1], Nodule=[1, 0, 0])
UNSURE = IDS.assign(Mass=[1, None, -1], Nodule=[0, 1, 0])
COLUMNS = {"columns": {"topics": ["Mass", "Nodule"]}}
CHEST = DATA / "chest_xray"


def plan(home, frame, model=None, **dataset):
    models = {"m": model or {"probabilities": "p.csv"}}
    return planned(home, frame, models, **{"task": "multi-label", **dataset})


def answers(audit):
    return catalogs.usable(audit.catalog, "topics", "unknown_topics")


def source(home, name):
    return pd.read_parquet(Home(home).source(name))


@pytest.mark.parametrize(
    ("frame", "dataset"),
    [
        (IDS.assign(label=["Mass|Nodule", "", "Mass"]), {}),
        (IDS.assign(label=["Nodule; Mass", None, "Mass"]), {}),
        (IDS.assign(label=["Mass+Nodule", "", "Mass"]), {"topic_separator": "+"}),
        (IDS.assign(label=[["Mass", "Nodule"], [], ["Mass"]]), {"blank_label": "unknown"}),
        (HOT.assign(Mass=["1.000", "0E+00", "Yes"]), COLUMNS),
        (HOT.assign(label="not this"), COLUMNS),
        (HOT.astype({"Mass": float, "Nodule": bool}), COLUMNS),
    ],
)
def test_lists_and_columns_give_the_same_catalog(tmp_path, frame, dataset):
    audit = plan(tmp_path, frame, **dataset)
    assert answers(audit) == [(["mass", "nodule"], []), ([], []), (["mass"], [])]
    assert "1 image with no label" in " ".join(audit.catalog.notes)
    content_hash = audit.catalog.content_hash
    plain = IDS.assign(label=["Mass,Nodule", "", "Mass"])
    assert content_hash == plan(tmp_path, plain, task="classification").catalog.content_hash


def test_a_label_that_no_image_has_or_that_is_subjective_is_a_topic(tmp_path):
    audit = plan(tmp_path, HOT.assign(Hernia=0, idols=1), columns={"topics": ["Hernia", "idols"]})
    assert audit.scope.topics == ["hernia", "idols"]


@pytest.mark.parametrize(
    ("labels", "topics"),
    [
        (["rot", "Mould rot", "mould", "rot spot", "spot"], ["mould", "rot", "spot"]),
        (["16 0", "7 0 2"], ["0", "16", "2", "7"]),
        ([" ".join(each) for n in (2, 3) for each in combinations("abcde", n)], [*"abcde"]),
        (["No Finding", "Pleural Effusion", "Effusion"], None),
        (["hot dog", "hot", "dog"], None),
        ([f"{colour} {thing}" for colour in "abcde" for thing in "vwxyz"], None),
        (["a b", "a c", "a", "b", "c", "a b|c"], ["a", "a b", "a c", "b", "c"]),
        (["a b", "a c", "a", "b", "c", "a b,c"], ["a", "a b", "a c", "b", "c"]),
    ],
)
def test_spaces_separate_labels_only_where_the_column_shows_it(tmp_path, labels, topics):
    audit = plan(tmp_path, pd.DataFrame({"id": range(len(labels)), "labels": labels}))
    assert audit.catalog.topics == (topics or sorted(map(str.lower, labels)))


def test_one_column_of_zeros_and_ones_is_one_label(tmp_path):
    audit = plan(tmp_path, HOT, columns={"topics": "Nodule"})
    assert answers(audit) == [(["nodule"], []), ([], []), ([], [])]


def test_multi_hot_lists_are_columns(tmp_path):
    frame = IDS.assign(labels=[[1, 0, 0], [0, np.nan, 0], [1, -1, 0]])
    audit = plan(tmp_path, frame, blank_label="unknown", uncertain_label="yes")
    assert answers(audit) == [(["0"], []), ([], ["1"]), (["0", "1"], [])]
    assert audit.catalog.topics == ["0", "1", "2"]


def test_the_settings_say_what_a_blank_and_minus_one_mean(tmp_path):
    meant = {"no": ([], []), "yes": (["mass"], []), "unknown": ([], ["mass"])}
    hashes = set()
    for blank, (topics, unknown) in meant.items():
        for uncertain, last in meant.items():
            audit = plan(tmp_path, UNSURE, blank_label=blank, uncertain_label=uncertain, **COLUMNS)
            assert answers(audit) == [(["mass"], []), ([*topics, "nodule"], unknown), last]
            hashes.add(audit.catalog.content_hash)
    assert len(hashes) == 9
    assert "that label alone: 'mass' (2)" in " ".join(audit.catalog.notes)


def test_a_blank_list_may_be_unknown_for_every_label(tmp_path):
    audit = plan(tmp_path, IDS.assign(label=["Mass", "", "Nodule"]), blank_label="unknown")
    assert answers(audit)[1] == ([], ["mass", "nodule"])


@pytest.mark.parametrize(
    ("frame", "dataset", "message"),
    [
        (UNSURE, COLUMNS, "catalog.csv, row 3: the label 'mass' is blank.*`blank_label"),
        (UNSURE, COLUMNS | {"blank_label": "no"}, "row 4: .* is -1.*`uncertain_label"),
        (HOT.assign(Mass=[1, 0.5, 0]), COLUMNS, "row 3: the label 'mass' is '0.5'"),
        (HOT.drop(columns="Mass"), COLUMNS, "no column for the label 'Mass'"),
        (HOT, COLUMNS | {"task": "classification"}, 'Set `task = "multi-label"`'),
        (HOT, {"task": "classification", "blank_label": "no"}, "`blank_label` needs `task"),
        (HOT, {"columns": {"topics": ["Mass", "mass"]}}, "lists the label 'mass' twice"),
        (HOT, {"columns": {"country": ["Mass"]}}, "takes one column"),
        (IDS.assign(label=["Mass, Nodule", "Mass", "Nodule"]), {}, "`topic_separator`"),
        (IDS.assign(label=["Mass", "", "Nodule"]), {"blank_label": "yes"}, "cannot mean yes"),
    ],
)
def test_what_is_unclear_stops_the_run(tmp_path, frame, dataset, message):
    with pytest.raises(InputError, match=message):
        answers(plan(tmp_path, frame, **dataset))


@pytest.mark.parametrize("model", [{"predictions": "p.csv"}, {"source": "vlm:folder"}])
def test_a_model_that_gives_one_label_is_refused(tmp_path, model):
    with pytest.raises(InputError, match=r"gives one label for each image.*`probabilities`"):
        check_names(plan(tmp_path, HOT, model, **COLUMNS))


@pytest.mark.audit
def test_from_python_an_image_with_no_label_needs_a_result_too(tmp_path):
    model = {
        "probabilities": HOT.query("id != 'b'").assign(Mass=0.25),
        "threshold": pd.DataFrame({"label": ["Mass", "Nodule"], "cut": [0.2, 0.6]}),
    }
    stop = patch("dagster_project.assets.metrics.dbt_build", side_effect=DbtIsNext)
    with stop, pytest.raises(DbtIsNext):
        gaplens.run(
            HOT.assign(Nodule=[1, 0, -1], site="north"),
            {"m": model},
            task="multi-label",
            label=["Mass", "Nodule"],
            by="site",
            settings={"dataset": {"uncertain_label": "unknown"}},
            home=tmp_path,
        )
    assert source(tmp_path, "absent_results").image_id.tolist() == ["b"]
    assert source(tmp_path, "unknown_labels").values.tolist() == [["c", "nodule"]]
    assert source(tmp_path, "given_thresholds").threshold.tolist() == [0.2, 0.6]


@pytest.mark.audit
@needs_shared_data
def test_chest_x_rays_read_alike_as_lists_and_as_columns(tmp_path):
    file = CHEST / "preds_seed11.csv"
    columns = {"topics": "Finding Labels", "cluster": "Patient ID"}
    dataset = {"catalog": str(CHEST / "Data_Entry_test.csv"), "task": "multi-label"}
    lists = configure(
        tmp_path / "lists",
        {"m": {"probabilities": str(file)}},
        dataset=dataset | {"columns": columns},
        groups={"sex": "Patient Gender"},
    )
    up_to_dbt(lists)
    truth = pd.read_csv(CHEST / "True.csv", index_col="path")
    flags = [part for label in truth for part in ("--label", label)]
    flags += ["--task", "multi-label", "--by", "Hernia", "--model", f"probabilities:{file}"]
    up_to_dbt(tmp_path / "columns", CHEST / "True.csv", *flags)
    assert load_settings(tmp_path / "columns/audit.toml").dataset.task == "multi-label"
    pairs = truth.rename(columns=str.lower).stack()
    expected = pd.read_csv(file, index_col="path")
    expected = expected.rename(columns=lambda name: name.removeprefix("prob_").lower()).stack()
    for home in [lists, tmp_path / "columns"]:
        assert set(map(tuple, source(home, "labels").values)) == set(pairs[pairs == 1].index)
        scores = source(home, "probabilities").set_index(["image_id", "topic"]).score
        assert scores.to_dict() == pytest.approx(expected.to_dict(), rel=1e-12)
        assert source(home, "rejected_rows").empty
