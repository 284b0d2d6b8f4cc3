"""Every layout of probabilities gives the same rows, or an error that names the cause."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from gaplens.base.errors import InputError
from gaplens.tasks.tables import CLASS_RANKS, PROBABILITIES
from tests.plans import model_results, planned

LABELS = ["Mass", "No Finding", "Nodule"]
IDS = pd.DataFrame({"id": [f"{at}.png" for at in range(12)]})
TRUTH = IDS.assign(label=LABELS * 4)
HOT = pd.get_dummies(TRUTH.label, dtype=int)
P = pd.DataFrame(np.random.default_rng(0).dirichlet([1, 1, 1], 12), columns=LABELS)
WIDE = IDS.join(P)
LONG = WIDE.melt("id", var_name="topic", value_name="probability")
EXPECTED = P.set_index(IDS.id).rename(columns=str.lower)
TWO = IDS.assign(label=["cat", "dog"] * 6)


def read(home, frame, catalog=TRUTH, dataset=None, save=None, file="p.csv", **model):
    """The scores by image and topic, whether they are probabilities, and the notes."""
    (save or (lambda frame, path: frame.to_csv(path, index=False)))(frame, home / file)
    audit = planned(home, catalog, {"m": {"probabilities": file, **model}}, **dataset or {})
    rows, notes = model_results(audit, "m")[PROBABILITIES]
    rows = (rows if isinstance(rows, pa.Table) else pa.concat_tables(rows)).to_pandas()
    [is_probability] = rows.is_probability.unique()
    scores = rows.pivot(index="image_id", columns="topic", values="score")
    return scores, is_probability, " ".join(notes)


def assert_equal(scores, expected=EXPECTED):
    pd.testing.assert_frame_equal(scores, expected, check_like=True, check_names=False, atol=1e-7)


@pytest.mark.parametrize(
    "frame",
    [
        WIDE[::-1],
        pd.concat([WIDE, WIDE[:2]]),
        *(IDS.join(P.add_prefix(word)) for word in ["prob_", "P.", "probability ", "y_score_"]),
        IDS.join(P.add_suffix("_prob")),
        IDS.join(P.add_prefix("p(").add_suffix(")")),
        WIDE.rename(columns={"No Finding": "NO.FINDING", "id": "Image Index"}),
        IDS.join(HOT).join(P.add_prefix("prob_")),
        IDS.join(HOT.add_prefix("pred_")).join(P),
        IDS.join(np.log(P).add_prefix("logit_")).join(P.add_prefix("prob_")),
        WIDE.assign(label=TRUTH.label, score=P.max(axis=1)),
        LONG.sample(frac=1, random_state=0),
        LONG.rename(columns={"topic": "Label", "probability": "score"}),
    ],
)
def test_layouts_give_the_same_scores(tmp_path, frame):
    scores, is_probability, _ = read(tmp_path, frame)
    assert_equal(scores)
    assert is_probability


@pytest.mark.parametrize("frame", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize(
    ("file", "save"),
    [
        ("p.csv", lambda frame, path: frame.to_csv(path, sep=";", decimal=",")),
        ("p.parquet", lambda frame, path: frame.to_parquet(path)),
        ("p.xlsx", lambda frame, path: frame.to_excel(path)),
        ("p.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    ],
)
def test_formats_give_the_same_scores_and_no_note(tmp_path, frame, file, save):
    scores, _, notes = read(tmp_path, frame, save=save, file=file)
    assert_equal(scores)
    assert not notes


def test_columns_can_be_named(tmp_path):
    frame = WIDE.rename(columns={"Mass": "out_3"})
    assert_equal(read(tmp_path, frame, columns={"mass": "out_3"})[0])
    frame = LONG.set_axis(["scan", "finding", "value"], axis=1)
    names = {"image_id": "scan", "topic": "finding", "probability": "value"}
    assert_equal(read(tmp_path, frame, columns=names)[0])
    with pytest.raises(
        InputError, match=r"'Mas' is neither a label nor a role. Did you mean 'mass'"
    ):
        read(tmp_path, WIDE, columns={"Mas": "Mass"})


@pytest.mark.parametrize("cell", [np.ndarray.tolist, np.array])
def test_lists_follow_the_catalogs_order_of_classes(tmp_path, cell):
    frame = IDS.assign(probabilities=[cell(row) for row in P.to_numpy()])
    scores, _, _ = read(tmp_path, frame, IDS.assign(label=[0, 1, 2] * 4))
    assert_equal(scores, EXPECTED.set_axis(["0", "1", "2"], axis=1))
    columns = {"task": "multi-label", "columns": {"topics": LABELS[::-1]}}
    scores, _, notes = read(tmp_path, frame, IDS.join(HOT), columns)
    assert_equal(scores, EXPECTED.set_axis(EXPECTED.columns[::-1], axis=1))
    assert "from 'nodule'" in notes
    with pytest.raises(InputError, match="does not number its classes"):
        read(tmp_path, frame)
    frame.at[3, "probabilities"] = [0.5, 0.5]
    with pytest.raises(InputError, match=r"row 5: .* is not a whole list of 3"):
        read(tmp_path, frame, IDS.join(HOT), columns)


@pytest.mark.parametrize(
    ("columns", "catalog", "dataset", "label"),
    [
        ({"prob_Cat": P.Mass}, TWO, {"positive": "dog"}, "cat"),
        ({"topic": "cat", "score": P.Mass}, TWO, {}, "cat"),
        ({"label": TWO.label, "y_score": P.Mass}, TWO, {"positive": "Dog"}, "dog"),
        ({"dog": [0, 1] * 6, "probability": P.Mass}, TWO, {"positive": "dog"}, "dog"),
        ({"probability": P.Mass}, IDS.assign(label=[0.0, 1.0] * 6), {}, "1"),
        ({"probability": P.Mass}, IDS.assign(label=[False, True] * 6), {}, "true"),
    ],
)
def test_one_column_is_enough_for_two_classes(tmp_path, columns, catalog, dataset, label):
    scores, _, _ = read(tmp_path, IDS.assign(**columns), catalog, dataset)
    assert_equal(scores, EXPECTED[["mass"]].set_axis([label], axis=1))


@pytest.mark.parametrize(
    ("columns", "dataset", "message"),
    [
        ({"probability": P.Mass}, {}, "Is it for 'cat' or 'dog'.*`positive"),
        ({"label": TWO.label, "score": 0.9}, {"positive": "dog"}, "whichever label was predicted"),
        ({"p_cat": P.Mass, "p_bird": P.Nodule}, {}, "no column of probabilities for 'dog'"),
        ({"p_cat": P.Mass}, {"task": "multi-label"}, "no column of probabilities for 'dog'"),
    ],
)
def test_one_column_is_refused_where_it_does_not_say_all(tmp_path, columns, dataset, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, IDS.assign(**columns), TWO, dataset)


def with_cell(frame, column, cell):
    frame = frame.astype({column: object})
    frame.loc[2, column] = cell
    return frame


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (WIDE.drop(columns="Mass"), "p.csv has no column of probabilities for 'mass'"),
        (IDS.join(HOT).join(P[LABELS[1:]].add_prefix("prob_")), "probabilities for 'mass'"),
        (IDS.assign(probability=P.Mass), "no column of probabilities for 'mass', 'no finding'"),
        (IDS.join(HOT).join(P.add_prefix("out_")), "'Mass' holds only zeros and ones.*'out_Mass'"),
        (WIDE.assign(mass=0.5), "two columns for 'mass'"),
        (with_cell(WIDE, "Nodule", None), "p.csv, row 4: the column 'Nodule' is blank"),
        (with_cell(WIDE, "Nodule", "nan"), "row 4: the column 'Nodule' has 'nan'"),
        (with_cell(WIDE, "Mass", np.inf), "row 4: the column 'Mass' has 'inf'"),
        (with_cell(LONG, "probability", "high"), "row 4: the column 'probability' has 'high'"),
        (LONG.drop(index=14), "row 4: '2.png' has no row for 'no finding'"),
        (LONG.query("topic != 'Mass'"), "p.csv has no row for 'mass'"),
        (pd.concat([WIDE, WIDE[:1].assign(Mass=0.5)]), "row 14: '0.png' already has .* row 2"),
        (pd.concat([LONG, LONG[:1].assign(probability=0.5)]), "row 38: '0.png' already has"),
    ],
)
def test_what_is_missing_or_no_number_stops_the_run(tmp_path, frame, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, frame)


def test_an_image_that_is_not_evaluated_cannot_stop_the_run(tmp_path):
    frame, rest = with_cell(WIDE, "Mass", None), EXPECTED.drop(index="2.png")
    assert_equal(read(tmp_path, frame, with_cell(TRUTH, "label", None))[0], rest)
    catalog = with_cell(TRUTH.assign(split="test"), "split", "train")
    assert_equal(read(tmp_path, frame, catalog, {"where": {"split": "test"}})[0], rest)


def melted(frame):
    return frame.melt("id", var_name="topic", value_name="score")


def ranks(home, frame, **model):
    """Each label's rank among all classes, where no image is "No Finding". None if it has none."""
    frame.to_csv(home / "p.csv", index=False)
    audit = planned(home, PRESENT, {"m": {"probabilities": "p.csv", **model}})
    if not (found := model_results(audit, "m").get(CLASS_RANKS)):
        return None
    return pa.concat_tables(found[0]).to_pandas().set_index("image_id").label_rank[IDS.id].tolist()


PRESENT = IDS.assign(label=["Mass", "Nodule"] * 6)
RANKS = [int(P.rank(axis=1, ascending=False).at[row]) for row in enumerate(PRESENT.label)]
SIGMOIDS, TWO_OF_THREE = P**0.3, P[["Mass", "Nodule"]]
CLOSED = TWO_OF_THREE.div(TWO_OF_THREE.sum(axis=1), axis=0)
SECOND_HEAD = pd.DataFrame({"female": np.linspace(0.01, 0.99, 12)}).eval("male = 1 - female")
EXTRAS = {"confidence": 0.999, "max_prob": 0.999, "age": range(30, 42), "latency_ms": 120.5}


@pytest.mark.parametrize(
    ("frame", "model"),
    [
        (WIDE.assign(**EXTRAS, blur=0.9), {}),
        (IDS.join(P.round(3).join(SECOND_HEAD).add_prefix("prob_")), {}),
        (IDS.join(100 * P).assign(**EXTRAS), {}),
        (IDS.join(SIGMOIDS).assign(**EXTRAS), {}),
        (IDS.join(SIGMOIDS.add_suffix("_prob")).assign(**EXTRAS, blur=0.99), {}),
        (IDS.join(np.log(P)).assign(**EXTRAS), {}),
        (IDS.join(np.log(P).add_prefix("logit_")).join(HOT), {}),
        (WIDE.set_axis(["id", *"abc"], axis=1), {"columns": {"Mass": "a", "Nodule": "c"}}),
        (melted(WIDE.join(SECOND_HEAD)).sample(frac=1, random_state=0), {}),
        (melted(IDS.join(np.log(P))), {}),
    ],
)
def test_a_label_is_ranked_among_classes_that_no_image_has(tmp_path, frame, model):
    assert 3 in RANKS
    assert ranks(tmp_path, frame, **model) == RANKS


def test_a_long_file_may_list_other_classes_for_only_some_images(tmp_path):
    listed = LONG.query("topic != 'No Finding' or probability > 0.3")
    own_names = listed.topic.replace("No Finding", None).fillna("like " + listed.id)
    expected = P.mask((P <= 0.3) & (P.columns == "No Finding")).rank(axis=1, ascending=False)
    found = ranks(tmp_path, listed.assign(topic=own_names))
    assert found == [expected.at[row] for row in enumerate(PRESENT.label)]


@pytest.mark.parametrize(
    "frame",
    [
        IDS.join(CLOSED).assign(**EXTRAS, blur=0.9),
        IDS.join(CLOSED.join(SECOND_HEAD).add_prefix("prob_")),
        melted(IDS.join(CLOSED).join(SECOND_HEAD)),
        IDS.join(np.log(CLOSED)).assign(**EXTRAS, loss=0.3),
        IDS.assign(prob_Mass=P.Mass, blur=1 - P.Mass),
    ],
)
def test_other_numbers_are_no_classes(tmp_path, frame):
    assert ranks(tmp_path, frame) is None


@pytest.mark.parametrize("frame", [WIDE, LONG], ids=["wide", "long"])
def test_other_classes_get_a_note(tmp_path, frame):
    scores, _, notes = read(tmp_path, frame, PRESENT)
    assert_equal(scores, EXPECTED[["mass", "nodule"]])
    assert "'no finding'" in notes.lower()
    assert "top1 chooses among the audit's labels only" in notes
    notes = read(tmp_path, frame, PRESENT, {"task": "multi-label"})[2]
    assert "'no finding'" in notes.lower()
    assert "top1" not in notes


@pytest.mark.parametrize(
    ("frame", "model"),
    [
        (with_cell(WIDE, "Mass", 1.5), {}),
        (IDS.join(P.add_prefix("logit_")), {"activation": "none"}),
        (LONG.rename(columns={"probability": "Logits"}), {"dataset": {"task": "multi-label"}}),
        (IDS.join(100 * P), {}),
        (IDS.join(100 * P.add_prefix("prob_") ** 2), {}),
        (IDS.join(P - 0.5), {}),
        (IDS.join(np.log(P)), {"is_probability": False}),
        (WIDE, {"is_probability": False}),
    ],
)
def test_other_scores_are_no_probabilities(tmp_path, frame, model):
    _, is_probability, notes = read(tmp_path, frame, **model)
    assert not is_probability
    assert "no calibration" in notes


LOGITS = np.log(P).add(np.linspace(-6, 9, 12), axis=0)  # a softmax ignores each image's offset


@pytest.mark.parametrize(
    ("frame", "model"),
    [
        (IDS.join(LOGITS.add_prefix("logit_")), {}),
        (IDS.join(LOGITS), {}),
        (IDS.join(LOGITS.add_prefix("score_") + 30), {}),
        (IDS.join(np.log(P).add_prefix("logprob_")), {}),
        (IDS.join(LOGITS).melt("id", var_name="topic", value_name="logit"), {}),
        (IDS.join(LOGITS), {"threshold": {"false_positive_rate": 0.1}}),
        (IDS.join(LOGITS), {"threshold": 0.3, "activation": "softmax"}),
        (IDS.join(np.log(P / (1 - P))), {"activation": "sigmoid"}),
    ],
)
def test_logits_of_exclusive_classes_become_probabilities(tmp_path, frame, model):
    scores, is_probability, _ = read(tmp_path, frame, **model)
    assert_equal(scores)
    assert is_probability


@pytest.mark.parametrize(
    "frame",
    [
        IDS.join(LOGITS.add_prefix("logit_")),
        IDS.join(LOGITS).melt("id", var_name="topic", value_name="logit"),
    ],
)
def test_a_softmax_takes_in_classes_that_are_no_label(tmp_path, frame):
    scores, _, _ = read(tmp_path, frame, IDS.assign(label=["Mass", "Nodule"] * 6))
    assert_equal(scores, EXPECTED[["mass", "nodule"]])


@pytest.mark.parametrize(
    "frame",
    [
        IDS.join(100 * P),
        IDS.join(100 * P.add_prefix("score_")),
        IDS.join(20 * P).melt("id", var_name="topic", value_name="score"),  # votes
    ],
)
def test_shares_are_no_logits_though_a_class_is_no_label(tmp_path, frame):
    scores, _, _ = read(tmp_path, frame, IDS.assign(label=["Mass", "Nodule"] * 6))
    assert_equal(scores / (20 if "topic" in frame else 100), EXPECTED[["mass", "nodule"]])


@pytest.mark.parametrize("layout", ["wide", "long", "lists"])
def test_imagenets_numbers_beside_1001_outputs_are_asked_about(tmp_path, layout):
    catalog = IDS.assign(label=[564, 827] * 6)
    scores = np.eye(1001)[catalog.label + 1] * 0.9 + 0.1 / 1001
    wide = IDS.join(pd.DataFrame(scores))
    frame = {
        "wide": wide,
        "long": wide.melt("id", var_name="topic", value_name="probability"),
        "lists": IDS.assign(probability=scores.tolist()),
    }[layout]
    with pytest.raises(InputError, match="Set `first_class = 1`"):
        read(tmp_path, frame, catalog)
    audit = planned(tmp_path, catalog, {"m": {"probabilities": "p.csv", "first_class": 1}})
    [table] = next(iter(model_results(audit, "m").values()))[0]
    likely = table.to_pandas().query("score > 0.5")
    assert likely.topic.astype(int).tolist() == catalog.label.tolist()


def test_logits_of_mapped_classes_add_up_as_probabilities(tmp_path):
    IDS.assign(logits=LOGITS.to_numpy().tolist()).to_csv(tmp_path / "p.csv", index=False)
    (tmp_path / "map.csv").write_text("label,class\ncat,0\ncat,1\ndog,2\n")
    audit = planned(tmp_path, TWO, {"m": {"probabilities": "p.csv", "label_map": "map.csv"}})
    [table] = next(iter(model_results(audit, "m").values()))[0]
    cats = table.to_pandas().query("topic == 'cat'")
    np.testing.assert_allclose(cats.score, 1 - P.Nodule)


def test_logits_of_several_labels_stay_as_they_are(tmp_path):
    frame = IDS.join(LOGITS.add_prefix("logit_"))
    scores, _, _ = read(tmp_path, frame, dataset={"task": "multi-label"}, threshold=0)
    assert_equal(scores, LOGITS.set_index(IDS.id).rename(columns=str.lower))


def test_a_threshold_on_logits_must_say_its_scale(tmp_path):
    with pytest.raises(InputError, match="`threshold` may be a logit or a probability"):
        read(tmp_path, IDS.join(LOGITS), threshold=0)


@pytest.mark.parametrize(("form", "mark"), [("{}%", "."), ("{}\u00a0%", ","), ("%{}", ",")])
def test_percent_signs(tmp_path, form, mark):
    frame = IDS.join(P.map(lambda p: form.format(f"{100 * p:.7f}".replace(".", mark))))
    scores, is_probability, _ = read(tmp_path, frame)
    assert_equal(scores)
    assert is_probability


@pytest.mark.parametrize("model", [{}, {"classes": LABELS}])
def test_a_threshold_in_percent_is_refused(tmp_path, model):
    frame = IDS.join(P.map(lambda p: f"{100 * p:.7f}%"))
    with pytest.raises(InputError, match="threshold: 80 is not on the scale"):
        read(tmp_path, frame, threshold=80, **model)
    assert_equal(read(tmp_path, frame, threshold=0.8)[0])


def test_a_row_of_totals_does_not_turn_probabilities_into_logits(tmp_path):
    totals = pd.DataFrame([P.sum(), P.mean()]).assign(id=["Total", "Average"])
    scores, is_probability, notes = read(tmp_path, pd.concat([WIDE, totals]))
    assert_equal(scores)
    assert is_probability
    assert "2 rows of totals" in notes


def test_a_label_made_of_the_files_labels_points_to_the_separator(tmp_path):
    catalog = IDS.assign(label=["Mass Nodule", "No Finding", "Mass"] * 4)
    with pytest.raises(InputError, match="'mass nodule', set `topic_separator = \" \"`"):
        read(tmp_path, WIDE, catalog, {"task": "multi-label"})


def test_a_setting_cannot_make_probabilities_of_logits(tmp_path):
    with pytest.raises(InputError, match="so they are no probabilities"):
        read(tmp_path, IDS.join(np.log(P)), is_probability=True)


def test_decisions_pass_for_probabilities_with_a_note(tmp_path):
    scores, _, notes = read(tmp_path, IDS.join(HOT.astype(bool)))
    assert_equal(scores, HOT.set_index(IDS.id).rename(columns=str.lower).astype(float))
    assert "only zeros and ones" in notes


def test_a_list_with_two_probabilities_of_one_label_is_refused(tmp_path):
    IDS.assign(probability="[0.1, 0.2, 0.3, 0.4]").to_csv(tmp_path / "p.csv", index=False)
    job = planned(tmp_path, TRUTH, {"m": {"probabilities": "p.csv"}}).jobs["m"]
    job.catalog.classes = ["mass", "no finding", "nodule", "mass"]
    with pytest.raises(InputError, match="two probabilities of 'mass'"):
        job.model.read(job)
