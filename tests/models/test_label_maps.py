"""Which classes count as which topics, and what is compared with what."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from benchmarks.shared import DATA
from embeddings.models import imagenet
from gaplens.base.errors import InputError
from gaplens.models.shared.label_maps import map_classes
from gaplens.steps.dependencies import fingerprint
from gaplens.tasks.tables import CLASS_RANKS, PREDICTIONS, PROBABILITIES
from tests import manual
from tests.data.test_values import plan
from tests.datasets import needs_shared_data
from tests.models.test_classifiers import rows_of
from tests.plans import rows_and_notes

IMAGENET = {"classes": "imagenet-1k"}


def with_map(home, text, labels, said, kind="predictions", **model):
    (home / "map.csv").write_text(text)
    return plan(home, {"label": labels}, said, kind, {"label_map": "map.csv", **model})


def by_topic(audit):
    return map_classes(audit.jobs["m"], imagenet.names("imagenet-1k"), is_ordered=True).by_topic


def test_without_a_map_a_label_is_a_name_a_synonym_a_number_or_a_wordnet_id(tmp_path):
    labels = ["Day_Bed", "cardigan", "crane", "813", "n01443537", "family", "1000"]
    audit = plan(tmp_path, {"label": labels}, {"prediction": [0] * 7}, model=IMAGENET)
    assert by_topic(audit) == {
        "day_bed": [831],
        "cardigan": [474],  # the garment's whole name, and only a synonym of the corgi
        "crane": [134, 517],
        "813": [813],
        "n01443537": [1],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topic,class\nbed,qilt\n", r"row 2: m has no class 'qilt'"),
        ("topic,class\nbed,1000\n", "numbered from 0 to 999"),
        ("topic,class,name\nbed,749,quilt\n", "class 749 of m is 'quill.* is its class 750"),
        ("topic,class\n,quilt\n", "row 2 has no topic"),
        ("topic,imagenet\nbed,quilt\n", "the columns topic and class"),
        ("topic,class\nsofa,831\n", "no class for any of the catalog's labels"),
    ],
)
def test_a_wrong_map_is_explained(tmp_path, text, message):
    audit = with_map(tmp_path, text, ["bed", "tv"], {"prediction": [1, 2]}, **IMAGENET)
    with pytest.raises(InputError, match=message):
        _ = audit.scope


def test_an_edit_to_the_map_makes_the_results_stale(tmp_path):
    def with_class(name):
        audit = with_map(tmp_path, f"topic,class\nbed,{name}\n", ["bed"], {"prediction": ["cot"]})
        return fingerprint(audit, up_to_scores=True)

    assert with_class("cot") != with_class("crib")


@pytest.mark.parametrize(
    ("others", "model", "is_open"),
    [
        (["unknown", "error", "no face"] * 5, {}, False),
        ([f"class {number}" for number in range(15)], {}, True),
        ([f"class {number}" for number in range(15)], {"other_classes": False}, False),
        (["quilt", "crib", "groom", "pen"] * 20, {}, True),
        (["quilt"], {"other_classes": True}, True),
    ],
)
def test_predictions_among_many_other_classes_are_no_top1(tmp_path, others, model, is_open):
    said = ["bed", "tv"] * 20 + others
    labels = (["bed", "tv"] * 100)[: len(said)]
    audit = plan(tmp_path, {"label": labels}, {"prediction": said}, model=model)
    rows = rows_of(audit, PREDICTIONS)
    assert set(rows.is_among_classes) == {is_open}
    assert set(rows.is_among_topics) == {not is_open}


def test_a_class_of_two_topics_is_right_for_each(tmp_path):
    text = "topic,class\nbed,day bed\nsofa,studio couch\ntv,television\n"
    said = {"prediction": ["studio couch, day bed"] * 3 + ["tench"]}
    rows = rows_of(with_map(tmp_path, text, ["bed", "sofa", "tv", "tv"], said), PREDICTIONS)
    assert list(rows.predicted) == ["bed", "sofa", "bed", "tench"]
    assert not rows.is_among_topics.any()


def test_a_map_that_only_rewords_keeps_top1(tmp_path):
    text, said = "topic,class\nmale,Man\nfemale,Woman\n", {"prediction": ["Man", "Man"]}
    rows = rows_of(with_map(tmp_path, text, ["male", "female"], said), PREDICTIONS)
    assert list(rows.predicted) == ["male", "male"]
    assert rows.is_among_topics.all()


@pytest.mark.parametrize("layout", ["bare", "prefixed", "lists", "long"])
def test_a_file_of_probabilities_is_mapped_in_any_layout(tmp_path, layout):
    chances = np.random.default_rng(0).dirichlet(np.ones(4), 3)
    wide = pd.DataFrame(chances, pd.Index(["n0", "n1", "n2"], name="id"), list("abcd"))
    {
        "bare": wide.assign(label="bed", age=30),
        "prefixed": wide.add_prefix("prob_").assign(income=0.5),
        "lists": pd.DataFrame({"probabilities": chances.tolist()}, wide.index),
        "long": wide.melt(var_name="class", value_name="probability", ignore_index=False),
    }[layout].to_csv(tmp_path / "p.csv")
    text, classes = "topic,class\nbed,a\nbed,c\ntv,d\n", {"classes": list("abcd")}
    model = classes if layout == "lists" else {}
    audit = with_map(tmp_path, text, ["bed", "tv", "bed"], "p.csv", "probabilities", **model)
    expected = np.column_stack([chances[:, 0] + chances[:, 2], chances[:, 3]])
    np.testing.assert_allclose(rows_of(audit, PROBABILITIES).score, expected.ravel())
    best = np.array([chances[0, [0, 2]].max(), chances[1, 3], chances[2, [0, 2]].max()])
    ranks = 1 + (chances > best[:, None]).sum(axis=1)
    assert list(rows_of(audit, CLASS_RANKS).label_rank) == list(ranks)


@needs_shared_data
@pytest.mark.parametrize(
    ("file", "topic"), [("dollarstreet_mlcommons", "topic"), ("geode", "object")]
)
def test_the_published_maps_are_read_as_they_are(tmp_path, file, topic):
    path = DATA / "imagenet" / f"{file}.csv"
    table = pd.read_csv(path)
    table[topic] = table[topic].str.replace(" ", "_" if file == "geode" else " ")
    labels = [*table[topic].unique(), "in no map"]
    said, model = {"prediction": [0] * len(labels)}, IMAGENET | {"label_map": str(path)}
    audit = plan(tmp_path, {"label": labels}, said, model=model, subjective_topics=False)
    expected = table.dropna().groupby(topic).imagenet_index.agg(lambda each: sorted(set(each)))
    assert by_topic(audit) == expected.to_dict()
    assert audit.scope.topics == sorted(expected.index)


@needs_shared_data
def test_the_manuals_recipe_reads_mlcommons_class_numbers(tmp_path):
    [recipe] = [b for b in manual.examples("classifiers.md", "toml") if "sysnet" in b]
    path = DATA / "layouts" / "images_v2_imagenet_train.csv"
    columns = tomllib.loads(recipe)["dataset"]["columns"]
    audit = plan(
        tmp_path, str(path), "unread.csv", model=IMAGENET, groups={"c": "type"}, columns=columns
    )
    numbers = {n for cell in pd.read_csv(path).imagenet_sysnet_id for n in re.findall(r"\d+", cell)}
    assert by_topic(audit) == {number: [int(number)] for number in numbers}


WITH_BACKGROUND = ["background", *imagenet.names("imagenet-1k")]
NAMELESS = list(map(str, range(1001)))


def outputs_of(home, text, labels, classes, **model):
    said = {"prediction": [1] * len(labels)}
    if text:
        audit = with_map(home, text, labels, said, **model)
    else:
        audit = plan(home, {"label": labels}, said, model=model)
    return map_classes(audit.jobs["m"], classes, is_ordered=True).by_topic


@pytest.mark.parametrize(
    ("text", "classes", "model"),
    [
        ("topic,imagenet_index\nbed,750\n", WITH_BACKGROUND, {}),
        ("topic,imagenet_index\nbed,750\n", NAMELESS, {}),
        ("topic,class,name\nbed,750,quilt\n", WITH_BACKGROUND, {}),
        ("topic,class,name\nbed,751,quilt\n", WITH_BACKGROUND, {}),  # a map made for this model
        ("topic,class\nbed,750\npurse,748\n", WITH_BACKGROUND, {}),  # the topic names its class
        ("topic,class\nbed,751\npurse,1000\n", NAMELESS, {}),  # ImageNet has no class 1000
        ("topic,class\nbed,n04033995\n", WITH_BACKGROUND, {}),
        ("topic,class\nbed,quilt\n", WITH_BACKGROUND, {}),
        ("topic,class\nbed,750\n", NAMELESS, {"first_class": 1}),
        ("topic,class\nbed,751\n", NAMELESS, {"first_class": 0}),
    ],
)
def test_a_background_class_does_not_shift_the_map(tmp_path, text, classes, model):
    [output] = outputs_of(tmp_path, text, ["bed", "purse"], classes, **model)["bed"]
    assert WITH_BACKGROUND[output].startswith("quilt")


def test_first_class_shifts_predictions_that_have_no_map(tmp_path):
    audit = plan(tmp_path, {"label": [5, 6]}, {"prediction": [6, 7]}, model={"first_class": 1})
    rows, _ = rows_and_notes(audit, "m")
    assert rows["predicted"].to_pylist() == ["5", "6"]


@pytest.mark.parametrize("classes", [WITH_BACKGROUND, NAMELESS])
@pytest.mark.parametrize(("text", "label"), [("topic,class\nbed,750\n", "bed"), (None, "750")])
def test_bare_numbers_beside_a_background_class_are_asked_about(tmp_path, classes, text, label):
    with pytest.raises(InputError, match=r"output 750 or 751\. Set `first_class = 1`"):
        outputs_of(tmp_path, text, [label], classes)
    assert outputs_of(tmp_path, text, [label], classes, first_class=1) == {label: [751]}
