"""The gate's rules, limits, repeated flags and [gate], on models with planted errors."""

import json
import re
import shutil
from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pytest

import gaplens
from gaplens.cli import main
from gaplens.gate import recompute
from tests.audits import audited, configure

SIZES = {"east": 2000, "north": 2000, "south": 2000, "": 100, "isle": 4}
ROWS = pd.DataFrame({"site": np.repeat(list(SIZES), list(SIZES.values()))})
ROWS = ROWS.assign(id=[f"{at:04}.jpg" for at in ROWS.index], label=["cat", "dog"] * 3052)
ROWS["light"] = np.where(ROWS.index % 4 < 2, "day", "night")
# Evenly spread in each site, label and light: a model errs where this is below its rate of errors.
LUCK = ROWS.groupby(["site", "label", "light"]).cumcount() + ROWS.index % 4 / 4
LUCK = (LUCK + 0.1) / ROWS.groupby(["site", "label", "light"]).id.transform("size")


def by_site(elsewhere, **rates):
    return ROWS.site.map(rates | {"": rates.get("blank", elsewhere)}).fillna(elsewhere)


ERRORS = {
    "rare": 0.003,
    "fourfold": 0.012,
    "uneven": by_site(0.05, east=0.4),
    "traded": by_site(0.05, east=0.1, north=0.12, south=0.25),
    "mended": by_site(0.05, east=0.1),
    "sunk": by_site(0.05, east=0.1, blank=1),
    "level": 0.2,
    "catty": np.where(ROWS.label == "cat", 0.05, 0.3),
}
IS_RIGHT = pd.DataFrame({name: rate <= LUCK for name, rate in ERRORS.items()})


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("rules")
    ROWS.to_csv(home / "catalog.csv", index=False)
    wrong = ROWS.label.map({"cat": "dog", "dog": "cat"})
    for name in ERRORS:
        guesses = ROWS.label.where(IS_RIGHT[name], wrong)
        pd.DataFrame({"id": ROWS.id, "prediction": guesses}).to_csv(home / f"{name}.csv")
    models = {name: {"predictions": f"{name}.csv"} for name in ERRORS}
    for name, shift in {"near": 0, "far": 3 * (ROWS.site == "north") + LUCK / 9}.items():
        pd.DataFrame({"id": ROWS.id, "miss": LUCK + shift}).to_csv(home / f"{name}.csv")
        models[name] = {"outcomes": f"{name}.csv", "lower_is_better": ["miss"]}
    groups = {"site": "site", "light": "light", "both": ["site", "label"]}
    return audited(configure(home, models, groups=groups, dataset={"positive": "cat"}))


@pytest.fixture
def copied(home, tmp_path):
    """A home with the warehouse alone, after a script has changed it."""

    def copy(script="", name="copy"):
        (tmp_path / name).mkdir()
        shutil.copy(home / "warehouse.duckdb", tmp_path / name)
        with duckdb.connect(tmp_path / name / "warehouse.duckdb") as database:
            database.execute(script)
        return tmp_path / name

    return copy


@pytest.fixture
def said(home, capsys):
    def compare(arguments, where=home):
        """One check, in the first dimension and metric, unless the arguments name others."""
        first = {"--by": "site", "--metric": "miss" if "near" in arguments else "top1"}
        narrowing = [f"{flag}={name}" for flag, name in first.items() if flag not in arguments]
        status = main(["compare", *arguments.split(), *narrowing, "--home", str(where)])
        return status, "".join(capsys.readouterr()).splitlines()

    return compare


@pytest.fixture
def recomputations():
    with patch.object(recompute, "statistics", wraps=recompute.statistics) as counted:
        yield counted


@pytest.mark.parametrize(
    ("arguments", "status", "last"),
    [
        ("uneven traded --rule worst", 0, "2 points in top-1 accuracy for the worst level of site"),
        ("uneven traded --rule every", 1, "top-1 accuracy for south, north."),
        ("uneven traded --rule every --tolerance 0.1", 1, "top-1 accuracy for south."),
        ("uneven traded --rule every --tolerance 0.2", 3, "top-1 accuracy for south. Left out"),
        ("uneven mended --tolerance 0.1", 0, "whole dataset. Left out as thin evidence: isle."),
        ("mended mended --rule every --tolerance 0", 0, "the two are the same"),
        ("near far --rule every --tolerance 1", 1, "a loss of more than 1 in miss for north."),
        ("far near --rule every --tolerance 1", 0, "the levels of site that can be judged"),
        ("mended sunk --tolerance 0.03", 1, "accuracy for (missing)."),
        ("mended sunk --tolerance 0.01", 1, "accuracy for (missing), the whole dataset."),
        ("mended sunk --rule worst", 3, "the sample shows a loss of more than 2 points"),
        ("rare fourfold --by light", 0, "rules out a loss of more than 2 points"),
        ("rare fourfold --rule every --max-ratio 1.25", 1, "more than 1.25 times"),
        ("rare fourfold --max-ratio 1.25 --rule worst", 1, "for the worst level of site"),
        ("rare fourfold --max-ratio 1.25 --by overall --metric false_positive_rate", 1, "1.25"),
        ("rare fourfold --max-ratio 4 --rule every", 3, "neither shows nor rules out"),
        ("fourfold rare --max-ratio 1.25 --by light", 0, "rules out more than 1.25 times"),
        ("fourfold rare --max-ratio 1.25 --rule worst", 0, "rules out more than 1.25 times"),
        ("uneven traded --rule every --by light", 0, "every level of light"),
        (
            "uneven traded --rule every --by site --by light",
            1,
            "1 of 2 checks say so. In top1 by s",
        ),
        ("uneven mended --tolerance 0.1 --by site --by light", 0, "all 2 checks pass"),
        ("level catty --metric false_positive_rate --metric true_positive_rate", 1, "1 of 2"),
        ("near far --max-ratio 2", 2, "--max-ratio is for rates"),
        ("rare fourfold --max-ratio 2 --tolerance 0.1", 2, "not both"),
        ("rare fourfold --max-ratio 0.5", 2, "max_ratio: Input should be greater than or equal"),
        ("rare fourfold --by sight --by site", 2, "no group 'sight'"),
        ("rare fourfold --topic cats", 2, "Did you mean 'cat'"),
        ("rare fourfold --topic cat --metric false_positive_rate", 2, "Choose another"),
    ],
)
def test_verdicts_need_no_recomputation(said, recomputations, arguments, status, last):
    found, lines = said(arguments)
    assert found == status
    assert last in lines[-1]
    assert not recomputations.called


def test_worse_outranks_cannot_tell_and_that_a_pass(home):
    def verdicts(tolerance):
        result = gaplens.open(home).compare(
            "uneven", "traded", metric="top1", by=("overall", "both", "site"), tolerance=tolerance
        )
        return [check["verdict"] for check in result.checks], result.verdict, result.dimension

    # South loses 20 points. Its halves, in `both`, have wider intervals than it has.
    assert verdicts(0.17) == (["no worse", "cannot tell", "worse"], "worse", "site")
    assert verdicts(0.2) == (["no worse", "cannot tell", "cannot tell"], "cannot tell", "both")


def test_the_rule_worst_names_sure_losses_first_and_shows_the_whole_dataset(said):
    _, lines = said("uneven traded --rule worst")
    assert lines[0].startswith("No worse: traded")
    assert lines[0].endswith("but with a sure loss for south, north")
    [whole] = [line for line in lines if line.startswith("the whole dataset")]
    assert whole.split()[3:5] == [f"{IS_RIGHT[name].mean():.1%}" for name in ("uneven", "traded")]
    assert "sure loss" not in said("uneven mended")[1][0]


@pytest.mark.parametrize(("flag", "limit"), [("--tolerance", 0.07), ("--max-ratio", 2.4)])
def test_each_verdict_follows_from_the_interval_beside_it(said, flag, limit):
    _, lines = said(f"uneven traded --rule every {flag} {limit} --format markdown")
    verdicts = set()
    for line in lines:
        if re.search(r"\d to ", line) and line.startswith("|") and "(missing)" not in line:
            *_, cell, verdict, _ = map(str.strip, line.split("|"))
            low, high = map(float, cell.partition("(")[2].rstrip(")").split(" to "))
            least, most = (low, high) if flag == "--max-ratio" else (-high / 100, -low / 100)
            follows = "worse" if least > limit else "no worse" if most <= limit else "cannot tell"
            assert verdict == follows, line
            verdicts.add(verdict)
    assert len(verdicts) == 3


def test_what_programs_read_is_still_there(said):
    result = json.loads("".join(said("uneven traded --rule every --format json")[1]))
    keys = "verdict reason baseline candidate metric dimension tolerance levels images notes"
    assert list(result)[:10] == keys.split()
    levels = [row["level"] for row in result["levels"]]
    assert levels == ["east", "isle", "north", "south", "(missing)", "(worst)"]
    assert said("uneven traded --rule every")[1][-1] == f"Worse: {result['reason']}"


def test_a_rare_rate_never_reads_as_zero(copied, said):
    home = copied("update comparisons set baseline = 0.00003, candidate = 0.99996")
    [row] = [line for line in said("rare fourfold", home)[1] if line.startswith("east")]
    assert row.split()[1:3] == ["0.0030%", "99.9960%"]


def test_topics_are_judged_by_their_own_images_in_one_recomputation(home, recomputations):
    audit = gaplens.open(home)
    assert audit.compare("level", "catty", metric="top1", by="light").verdict == "no worse"
    asked = {"metric": "top1", "topic": ["Cat", "dog"], "by": ["site", "light"]}
    result = audit.compare("level", "catty", **asked)
    assert recomputations.call_count == 1
    assert [check["verdict"] for check in result.checks] == ["no worse"] * 2 + ["worse"] * 2
    assert (result.verdict, result.topic, result.dimension) == ("worse", "dog", "site")
    dogs = IS_RIGHT[ROWS.label == "dog"]
    assert result.overall["candidate"] == pytest.approx(dogs.catty.mean())
    # The audit's own intersection of site and label has the same images in each level.
    stored = audit.compare("level", "catty", metric="top1", by="both").table.set_index("label")
    for site in ("east", "north", "south"):
        found = result.table.set_index("label").loc[site, ["difference", "ci_low", "gate_ci_low"]]
        assert list(found) == pytest.approx(list(stored.loc[f"{site} / dog", found.index]))


def test_across_homes_the_comment_names_both_revisions(home, copied, recomputations):
    script = "".join(
        f"delete from {table} where model = 'traded';"
        f"update {table} set model = 'traded' where model = 'uneven';"
        for table in ("models", "model_metrics", "observations")
    )
    audit, asked = gaplens.open(home), {"rule": "every", "by": ["site", "both"], "max_ratio": 1.5}
    across = audit.compare("traded", "traded", baseline_home=copied(script), **asked)
    assert recomputations.call_count == 1
    for ours, theirs in zip(
        across.checks, audit.compare("uneven", "traded", **asked).checks, strict=True
    ):
        assert ours["levels"] == [pytest.approx(level) for level in theirs["levels"]]
        assert ours["reason"] == theirs["reason"]
    hashes = audit.table("models").set_index("model").revision.str[7:15]
    comment = across.to_markdown()
    assert comment.startswith(
        f"### Worse: traded ({hashes.traded}) against traded ({hashes.uneven})"
    )
    assert "Both homes have the same 6,104 image ids." in comment


@pytest.mark.parametrize(
    ("script", "arguments", "status", "last"),
    [
        ("update dimensions set is_binned = true", "uneven mended --rule worst", 3, "too little"),
        ("update dimensions set is_binned = true", "uneven traded", 1, "south, north"),
        ("withheld", "uneven mended --tolerance 0.1", 3, "without a result in north (10%)"),
        ("withheld", "fourfold rare --max-ratio 1.25 --rule worst", 3, "a result in north (10%)"),
        ("withheld", "uneven mended --tolerance 0.2", 0, "that can be judged"),
        ("delete from comparisons where level = 'south'", "far near", 3, "remain for south"),
        ("delete from comparisons where level = 'south'", "near far", 1, "for north"),
    ],
)
def test_the_guards_stop_a_pass_but_excuse_no_sure_loss(
    copied, said, script, arguments, status, last
):
    if script == "withheld":
        script = (
            "insert into excluded_images by name select 'model' as category from range(200);"
            "update exclusions_by_level set is_uneven = true, excluded = 200 where level = 'north'"
        )
    found, lines = said(arguments, copied(script))
    assert (found, last in lines[-1]) == (status, True), lines[-1]


def test_settings_take_effect_at_once_and_flags_override_them(copied, said):
    home = copied()
    assert said("uneven traded --tolerance 0.3", home)[0] == 0
    (home / "audit.toml").write_text('[gate]\nrule = "every"\nmax_ratio = 1.25')
    status, lines = said("uneven traded", home)
    assert (status, "1.25 times" in lines[-1]) == (1, True)
    assert lines[-2] == 'From [gate]: rule = "every", max_ratio = 1.25.'
    assert said("uneven traded --rule worst", home)[0] == 0
    status, lines = said("uneven traded --tolerance 0.3", home)
    assert (status, lines[-2]) == (0, "Overridden in [gate]: max_ratio = 1.25.")


def test_a_warehouse_alone_keeps_the_settings_of_its_run(copied, said):
    home = copied("""update audit_settings set value = '"worst"' where setting = 'gate.rule'""")
    status, lines = said("uneven traded", home)
    assert (status, "as the last run recorded it" in lines[-2]) == (0, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[gate]\nrules = "every"', "Did you mean 'rule'"),
        ('[gate]\nrule = "all"', "'worst' or 'every'"),
        ('[Gates]\nrule = "every"', "Did you mean [gate]"),
        ("[gate]\nrule = every", "not valid TOML"),
        ("[gate]\ntolerance = 0\nmax_ratio = 2", "not both"),
    ],
)
def test_a_mistake_in_the_settings_is_refused(copied, said, text, words):
    (home := copied()).joinpath("audit.toml").write_text(text)
    status, lines = said("uneven mended", home)
    assert status == 2
    assert words in lines[-1]
    assert "audit.toml" in lines[0]
