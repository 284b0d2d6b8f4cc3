"""`by_group` against whole audits of the same data, and against fairlearn and scikit-learn."""

import subprocess
import sys
from contextlib import chdir, redirect_stdout
from io import StringIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate
from sklearn.metrics import accuracy_score, roc_auc_score

import gaplens
from gaplens import InputError, by_group
from tests import manual

pytestmark = pytest.mark.audit
GROUPS = ["site", "sex"]
TABLES = ["estimates", "topic_estimates", "contrasts", "disparities", "comparisons", "data_needed"]


@pytest.fixture(scope="module")
def rows():
    """600 photos of 150 people. The model is worse in the south, and one site is tiny."""
    generator = np.random.default_rng(0)
    person = generator.integers(0, 150, 600)
    site = np.array(["north", "south", "east", None])[person % 4]
    site[person < 3] = "isle"
    truth = generator.integers(0, 2, 600)
    noise = generator.normal(size=600) * np.where(site == "south", 3, 1)
    chance = 1 / (1 + np.exp(-(4 * truth - 2 + noise)))
    return pd.DataFrame(
        {
            "site": site,
            "sex": generator.choice(["f", "m"], 600),
            "person": person,
            "w": generator.uniform(1, 20, 600),
            "truth": truth,
            "chance": chance,
            "said": (chance > 0.5).astype(int),
            "loss": np.where(generator.random(600) < 0.03, np.nan, (chance - truth) ** 2),
        }
    ).rename_axis("id")


def estimates(result, metric="top1"):
    found = result.table("estimates").query("metric == @metric and dimension == 'site'")
    return found.set_index("level").estimate.drop("(missing)", errors="ignore").to_dict()


@pytest.mark.parametrize(
    ("kind", "column", "heading", "weight"),
    [
        ("predictions", "said", "prediction", None),
        ("probabilities", "chance", "probability", "w"),
        ("outcomes", "loss", "loss", None),
    ],
)
def test_it_gives_the_tables_and_the_answer_of_an_audit(
    rows, tmp_path, kind, column, heading, weight
):
    has_truth = kind != "outcomes"
    models = {"a": rows[column], "b": rows[column].where(rows.index % 5 > 0, 1)}
    found = by_group(
        rows.truth if has_truth else None,
        models,
        rows[GROUPS],
        cluster=rows.person,
        weight=weight and rows[weight],
    )
    audit = gaplens.run(
        rows[[*GROUPS, "person", "w", "truth"]],
        {name: {kind: values.to_frame(heading)} for name, values in models.items()},
        label="truth" if has_truth else None,
        by=GROUPS,
        cluster="person",
        weight=weight,
        home=tmp_path,
    )
    for name in TABLES:
        pd.testing.assert_frame_equal(found.table(name), audit.table(name), atol=1e-9, obj=name)
    said = [each.table("findings").query("section == 'answer'").sentence for each in (found, audit)]
    assert sorted(said[0]) == sorted(said[1])
    assert "is worse for south" in found.answer
    assert all(sentence in found.answer for sentence in said[1])


def test_its_estimates_are_those_of_fairlearn_and_scikit_learn(rows):
    known = rows.dropna(subset="site")
    found = by_group(known.truth, known.chance, known.site)
    for metric, function, values in [
        ("top1", accuracy_score, known.said),
        ("false_positive_rate", false_positive_rate, known.said),
        ("auroc", roc_auc_score, known.chance),
    ]:
        theirs = MetricFrame(
            metrics=function, y_true=known.truth, y_pred=values, sensitive_features=known.site
        )
        assert estimates(found, metric) == pytest.approx(theirs.by_group.to_dict())


def test_the_same_data_in_any_container_gives_the_same_figures(rows):
    import torch

    expected = (rows.said == rows.truth).groupby(rows.site).mean().to_dict()
    words, both = np.array(["no", "yes"]), np.c_[1 - rows.chance, rows.chance]
    shuffled = rows.sample(frac=1, random_state=0)
    for truth, prediction, by in [
        (list(rows.truth), list(rows.chance > 0.5), {"site": list(rows.site)}),
        (rows.truth == 1, rows.said.to_numpy(float)[:, None], [rows.site]),
        (np.eye(2)[rows.truth], both, pa.table(rows[["site"]].reset_index(drop=True))),
        (torch.tensor(rows.truth), torch.tensor(both, requires_grad=True), rows.site),
        (words[rows.truth], pd.DataFrame(both[:, ::-1], columns=["yes", "no"]), rows.site),
        (words[rows.truth], (1 - rows.chance).rename("no"), rows.site.astype("category")),
        (rows.truth == 1, both, rows.site),
        (rows.truth == 1, pd.DataFrame({True: rows.chance, False: 1 - rows.chance}), rows.site),
        (shuffled.truth, shuffled.said.to_numpy(), shuffled.site),
    ]:
        assert estimates(by_group(truth, prediction, by)) == pytest.approx(expected)


def test_a_group_may_have_the_name_of_any_other_column(rows):
    by = {"site": rows.site, "truth": rows.sex, "id": rows.sex, "row position": rows.sex}
    found = by_group(rows.truth, rows.said, by, cluster=rows.person.rename("site"))
    assert found.table("dimensions").dimension.tolist() == list(by)
    assert found.table("dataset_summary").clusters[0] == rows.person.nunique()
    assert estimates(found) == estimates(by_group(rows.truth, rows.said, rows.site))


def test_a_threshold_between_two_classes_decides_accuracy_too(rows):
    expected = ((rows.chance >= 0.2) == rows.truth).groupby(rows.site).mean().to_dict()
    for scores, positive in [(rows.chance, None), (np.c_[1 - rows.chance, rows.chance], 1)]:
        found = by_group(rows.truth, scores, rows.site, positive=positive, threshold=0.2)
        assert estimates(found) == pytest.approx(expected)
        said = found.table("predictions").astype({"image_id": int}).sort_values("image_id")
        assert said.predicted.astype(int).tolist() == (rows.chance >= 0.2).tolist()


def test_predicting_a_class_that_no_image_has_is_an_error(rows):
    logits = np.c_[1 - rows.chance, rows.chance, np.where(rows.site == "east", 5, -5)]
    expected = (logits.argmax(axis=1) == rows.truth).groupby(rows.site).mean().to_dict()
    named = pd.DataFrame(logits, columns=["Cat", "Dog", "Fox"])
    assert expected["east"] == 0
    for truth, scores in [(rows.truth, logits), (named.columns[rows.truth], named)]:
        assert estimates(by_group(truth, scores, rows.site)) == pytest.approx(expected)


def test_several_labels_and_pairs_are_taken_too(rows):
    truth = pd.DataFrame({"hat": rows.truth, "coat": 1 - rows.truth})
    scores = np.c_[rows.chance, 1 - rows.chance**2]
    labels = by_group(truth, scores, rows.site, task="multi-label")
    people = np.c_[rows.person, np.where(rows.truth, rows.person, (rows.person + 4) % 150)]
    pairs = by_group(
        rows.truth, -rows.chance, rows.site, cluster=people, task="verification", kind="distances"
    )
    south = rows.query("site == 'south'")
    for found in (labels, pairs):
        assert estimates(found, "auroc")["south"] == pytest.approx(
            roc_auc_score(south.truth, south.chance)
        )


def test_checkpoints_keep_their_order_in_tables_words_and_the_plot(rows):
    epochs = {epoch: rows.said.where(rows.index >= 40 * epoch, rows.truth) for epoch in (9, 10, 2)}
    found, names = by_group(rows.truth, epochs, rows[GROUPS]), ["9", "10", "2"]
    assert found.table("estimates").model.unique().tolist() == names
    assert (
        found.table("findings").query("section == 'answer'").model.dropna().unique().tolist()
        == names
    )
    assert '<th style="text-align: left">9</th>' in found._repr_html_()
    by_site, by_sex = found.plot().axes
    assert [label.get_text() for label in by_sex.get_xticklabels()] == names
    south = rows.site == "south"
    accuracies = [(said == rows.truth)[south].mean() for said in epochs.values()]
    assert any(
        np.allclose(line.get_ydata(), accuracies)
        for line in by_site.lines
        if len(line.get_ydata()) == 3
    )


def test_a_plot_of_groups_shows_each_interval_and_keeps_names_as_text(rows):
    found = by_group(rows.truth, rows.said, rows.sex.map({"f": r"$\bad$", "m": "<b>"}))
    [axes] = (figure := found.plot()).axes
    assert figure._repr_png_().startswith(b"\x89PNG")
    drawn = [segment[:, 0] for segment in axes.collections[0].get_segments()]
    expected = found.table("estimates").query("metric == 'top1' and dimension == 'sex'")
    assert np.allclose(drawn, expected[["ci_low", "ci_high"]])
    assert "&lt;b&gt;" in found._repr_html_()
    with pytest.raises(InputError, match="Did you mean 'top1'"):
        found.plot("top")


def test_an_audit_has_the_plot_too(faulty):
    audit = gaplens.open(faulty)
    [axes] = audit.plot(by="overall", trend=False).axes
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    assert names[:-1] == audit.table("models").model.tolist()


def test_a_query_can_join_a_frame_but_cannot_change_a_table(rows):
    found = by_group(rows.truth, rows.said, rows.site)
    query = """
        select sum(w) from outcomes join mine on image_id = id::text
        where metric = 'top1' and value = 0
    """
    assert found.sql(query, mine=rows).iloc[0, 0] == pytest.approx(
        rows.w[rows.said != rows.truth].sum()
    )
    with pytest.raises(InputError, match="read-only"):
        found.sql("delete from estimates")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: {"prediction": r.said[1:]}, "`truth` has 600 rows, and `prediction` has 599"),
        (lambda r: {"prediction": r.said[::-1]}, "different indexes"),
        (lambda r: {"by": {"a": r.site, "b": r.sex[::-1]}}, "different indexes"),
        (lambda r: {"by": "site"}, r"as in `frame\['site'\]`"),
        (lambda r: {"by": r.w}, r'(?s)An id is no group.*"bins": 4'),
        (lambda r: {"prediction": r.chance.where(r.index != 7)}, "prediction, row 7: "),
        (lambda r: {"weight": r.w.where(r.index != 7, -1)}, "row 7"),
        (lambda r: {"prediction": np.zeros((600, 2, 2))}, "3 dimensions"),
        (lambda r: {"prediction": {1: r.said, "1": r.said}}, "a name of its own"),
        (lambda r: {"truth": np.c_[r.truth, r.said]}, "with `task`"),
        (lambda r: {"task": "verification"}, "'distances', 'similarities'"),
        (lambda r: {"weight": r.w.where(r.index != 7, 1e200)}, "row 7: .* over 1e60 times"),
        (lambda r: {"sample_weight": r.w}, "Did you mean `weight`"),
        (lambda r: dict.fromkeys(["truth", "prediction"], ["a", "A"] * 300), "letter case"),
        (lambda r: {"task": "detection"}, "Use `gaplens.run`"),
        (lambda r: {"truth": None}, "whether higher or lower is better"),
        (lambda r: {"prediction": r.chance, "treshold": 0.3}, "Did you mean 'threshold'"),
        (lambda r: {"settings": {"tolerance": 0.1}}, "Correct its entry 'tolerance'"),
    ],
)
def test_bad_input_is_refused_in_the_terms_of_the_call(rows, change, message):
    given = {"truth": rows.truth, "prediction": rows.said, "by": rows.site} | change(rows)
    with pytest.raises(InputError, match=message) as refusal:
        by_group(**given)
    assert "audit.toml" not in str(refusal.value)


def test_it_writes_nothing_and_imports_no_slow_library(tmp_path):
    program = """
import sys, gaplens
found = gaplens.by_group([0, 1] * 20, [0, 1, 1, 1] * 10, ["a"] * 20 + ["b"] * 20)
assert "75.0%" in repr(found)
print(*{"dagster", "torch", "dbt", "matplotlib"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b""
    assert list(tmp_path.iterdir()) == []


def test_the_guides_examples_print_what_is_shown(tmp_path):
    printed, names = {}, {}
    with chdir(tmp_path):
        for code in manual.examples("by-group.md", "python"):
            with redirect_stdout(StringIO()) as output:
                exec(code, names)
            printed[code] = output.getvalue()
    manual.assert_programs_print_what_is_shown("by-group.md", printed)
