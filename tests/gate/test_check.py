"""`gaplens check`: its intervals against independent answers, its verdicts, settings and errors."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import gaplens
from benchmarks.requirements import CASES, simulated
from gaplens.cli import main
from tests.audits import audited, configure, query
from tests.releases import released_home, tree

pytestmark = pytest.mark.audit

# Independent images. Each site has its size, and the number of them that `plain` gets wrong.
SITES = {"north": (1000, 50), "south": (600, 60), "east": (400, 20), "": (200, 30)}
ROWS = pd.DataFrame({"site": np.repeat([*SITES], [size for size, _ in SITES.values()])})
ROWS = ROWS.rename_axis("id").assign(pair=lambda rows: "p" + (rows.index // 2 % 550).astype(str))
ROWS["label"] = np.where(ROWS.index % 5 == 0, "yes", "no")
IS_WRONG = ROWS.groupby("site").cumcount() < ROWS.site.map({s: n for s, (_, n) in SITES.items()})
_generator = np.random.default_rng(0)
VALUES = pd.DataFrame(
    {
        "mae": abs(_generator.normal(np.where(ROWS.site == "south", 9, 6), 2)),
        "bias": _generator.normal(np.where(ROWS.site == "east", -1, 0), 2),
    }
).rename_axis("id")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("check")
    ROWS.to_csv(home / "catalog.csv")
    said = ROWS.label.where(~IS_WRONG, ROWS.label.map({"yes": "no", "no": "yes"}))
    files = {
        "plain": said,
        "perfect": ROWS.label,
        "silent": said[ROWS.site != "south"],
        "shy": said[~(IS_WRONG & (ROWS.site == "south"))],
        "modest": said[IS_WRONG | (ROWS.site != "north") | (ROWS.index % 4 > 0)],
        "hiding": said[~(IS_WRONG & (ROWS.label == "yes"))],
    }
    for name, predictions in files.items():
        predictions.rename("prediction").to_csv(home / f"{name}.csv")
    VALUES.to_csv(home / "scored.csv")
    VALUES.assign(mae=VALUES.mae.where(VALUES.mae < 9)).to_csv(home / "blank.csv")
    models = {name: {"predictions": f"{name}.csv"} for name in files}
    models |= {name: {"outcomes": f"{name}.csv"} for name in ("scored", "blank")}
    dataset = {"positive": "yes", "columns": {"cluster": False}}
    return audited(
        configure(home, models, groups={"site": "site", "pair": "pair"}, dataset=dataset)
    )


@pytest.fixture
def check(capsys):
    def run(home, arguments):
        status = main(["check", *arguments.split(), "--home", str(home)])
        return status, "".join(capsys.readouterr())

    return run


def with_requirements(home, folder, text):
    shutil.copy(home / "warehouse.duckdb", folder)
    (folder / "audit.toml").write_text(text)
    return folder


def test_a_rate_passes_by_wilson_and_fails_by_clopper_and_pearson(home):
    rows = gaplens.open(home).check("plain", min={"top1": 0.9}, by="site").table.set_index("level")
    counts = {site or "(missing)": each for site, each in SITES.items()} | {"all": (2200, 160)}
    assert set(rows.index) == set(counts)
    for level, (size, wrong) in counts.items():
        alpha = 2 * stats.norm.sf(stats.t.isf(0.025, size - 1))
        low, _ = proportion_confint(size - wrong, size, alpha, "wilson")
        _, high = proportion_confint(size - wrong, size, 2 * 0.05 / 5, "beta")
        assert rows.gate_ci_low[level] == pytest.approx(low)
        assert rows.gate_ci_high[level] == pytest.approx(high)


def test_the_correction_counts_every_requirement(home):
    limits = {"min": {"top1": 0.9}, "max": {"false_positive_rate": 0.1}, "max_ratio": 2}
    rows = gaplens.open(home).check("plain", **limits, by="site").table
    assert len(rows) == 5 + 5 + 3 * 4  # the ratio is judged in accuracy and both error rates
    [low] = rows.query("setting == 'max' and level == 'south'").gate_ci_low
    assert low == pytest.approx(proportion_confint(48, 480, 2 * 0.05 / len(rows), "beta")[0])


def test_a_mean_has_students_interval(home):
    rows = gaplens.open(home).check("scored", max={"mae": 8}, by="site").table.set_index("level")
    south = stats.ttest_1samp(VALUES.mae[ROWS.site == "south"], 8)
    assert rows.gate_ci_low["south"] == pytest.approx(south.confidence_interval(0.98).low)
    assert rows.gate_ci_high["south"] == pytest.approx(south.confidence_interval(0.95).high)
    assert [*rows.index[rows.gate_verdict == "worse"]] == ["south"]


def test_a_signed_metric_is_judged_by_its_distance_from_zero(home):
    result = gaplens.open(home).check("scored", max={"bias": 0.5}, by="site")
    [east] = result.table.query("gate_verdict == 'worse'").itertuples()
    assert east.estimate == pytest.approx(-VALUES.bias[ROWS.site == "east"].mean())
    assert "bias further than 0.5 from zero for site = east" in result.reason
    assert gaplens.open(home).check("scored", max={"bias": 1.5}, by="site").verdict == "no worse"


def test_a_ratio_is_near_the_score_interval_and_covers_the_missing_level(home):
    result = gaplens.open(home).check("plain", max_ratio=1.25, by="site", metric=["top1"])
    rows = result.table.set_index("level")
    for site, (size, wrong) in SITES.items():
        rest = np.sum([SITES[other] for other in SITES if other not in (site, "")], axis=0)
        low, high = (
            confint_proportions_2indep(wrong, size, rest[1], rest[0], "score", "ratio", alpha)[end]
            for end, alpha in enumerate([2 * 0.025 / (3 if site else 2), 0.05])
        )
        row = rows.loc[site or "(missing)"]
        assert row.error_ratio == pytest.approx(wrong / size / (rest[1] / rest[0]))
        assert (row.ratio_ci_low, row.ratio_ci_high) == pytest.approx((low, high), rel=0.06)
    assert set(rows.index[rows.gate_verdict == "worse"]) == {"south", "(missing)"}


def test_a_ratio_widens_as_the_score_interval_does(home):
    """The thin dimension adds no test, and each further metric adds four."""
    rows = gaplens.open(home).check("plain", max_ratio=1.25).table
    [low] = rows.query("metric == 'top1' and level == 'south'").ratio_ci_low
    expected = confint_proportions_2indep(60, 600, 70, 1400, "score", "ratio", 2 * 0.05 / 12)[0]
    asked = "(model, metric, level) = ('plain', 'top1', 'south') and topic is null"
    [stored] = query(home, f"from contrasts where {asked}")
    assert low == pytest.approx(expected, rel=0.02)
    assert low < stored["ratio_ci_low"] - 0.03


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("plain --min top1=0.75", 0, "No worse than required: plain"),
        ("plain --min top1=0.94", 1, "fails the requirements for site = (missing), site = south"),
        ("plain --min top1=0.9", 3, "top-1 accuracy below 90% for site = (missing), site = south"),
        ("plain --min top1=0.85 --on estimates", 0, "judged without their intervals"),
        ("plain --min top1=0.86 --on estimates", 1, "the sample shows top-1 accuracy below 86%"),
        ("plain --max false_positive_rate=0.05", 1, 'false positive rate of "yes" above 5%'),
        ("plain --max selection_rate=0.5", 0, "at most 50%"),
        ("plain --max-ratio 4 --metric top1", 0, "rules out more than 4 times the rest's errors"),
        ("perfect --max-ratio 2", 3, "errors are too rare"),
        ("perfect --max-ratio 2 --on estimates", 0, "every group that was judged has at most 2"),
        # Each of these would pass on the results that it gave.
        ("silent --min top1=0.75", 3, "too few results remain for site = south"),
        ("silent --max-ratio 9 --metric top1", 3, "too few results remain for site = south"),
        ("silent --min top1=0.75 --on estimates", 3, "Supply the missing results"),
        ("modest --max-ratio 3.5 --metric top1", 3, "could hide more than 3.5 times"),
        ("blank --max mae=8", 3, "without a result in"),
        ("hiding --min true_positive_rate=0.85", 3, "site = (missing) (15%)"),
        # The images that it left out are positives, which no false positive rate counts.
        ("hiding --max false_positive_rate=0.22", 0, "meets the requirements"),
        ("silent --min top1=0.95", 1, "site = (missing)"),  # a missing level excuses no failure
        ("shy --max no_answer=0.02", 1, "rate of no answer above 2% for site = south"),
    ],
)
def test_verdicts_by_site(home, check, arguments, status, words):
    found, text = check(home, f"{arguments} --by site")
    assert (found, words in text) == (status, True), text


def test_missing_results_count_as_wrong_for_a_pass(home):
    [south] = (
        row
        for row in gaplens.open(home).check("shy", min={"top1": 0.9}, by="site").checks[0]["levels"]
        if row["level"] == "south"
    )
    assert (south["estimate"], south["gate_verdict"]) == (1, "cannot tell")
    assert south["missing_share"] == pytest.approx(0.1)


def test_a_mean_over_labels_counts_the_missing_share_of_each_label(home):
    rows = gaplens.open(home).check("hiding", min={"mean_per_class_recall": 0.7}, by="site").table
    [share] = rows.query("level == '(missing)'").missing_share
    assert share == pytest.approx((6 / 40 + 0 / 160) / 2)


def test_thin_levels_cannot_carry_a_pass(home, faulty, check):
    for arguments in ["perfect --min top1=0.5", "perfect --min top1=0.5 --by pair"]:
        status, text = check(home, arguments)
        assert (status, "a level of pair must have at least 5" in text) == (3, True), text
    status, text = check(faulty, "islander --min top1=0.7")
    assert (status, "To be judged, site = isle must have at least 5" in text) == (3, True), text
    status, text = check(faulty, "base --min top1=0.7")
    assert (status, "in the groups that can be judged" in text) == (0, True), text


@pytest.mark.parametrize(
    "arguments",
    ["plain --min top1=0.9", "plain --max false_positive_rate=0.2", "plain --max-ratio 3",
     "shy --min top1=0.9", "scored --max bias=1"],
)  # fmt: skip
def test_the_advised_limit_passes_and_a_stricter_one_does_not(home, check, arguments):
    status, text = check(home, f"{arguments} --by site")
    flag, number = re.search(r"would pass is (--\S+ (?:\w+=)?)([\d.]*\d)", text).groups()
    stricter = float(number) * (1.01 if flag.startswith("--min") else 0.99)
    model = arguments.split()[0]
    statuses = [check(home, f"{model} {flag}{n} --by site")[0] for n in (number, stricter)]
    assert [status, *statuses] == [3, 0, 3]


def test_the_advised_growth_is_about_what_wilsons_interval_needs(home):
    advice = gaplens.open(home).check("plain", min={"top1": 0.82}, by="site").advice
    factor = float(re.search(r"\(missing\) needs ([\d.]+) times", advice)[1])
    needed = next(
        n for n in range(200, 9999) if proportion_confint(0.85 * n, n, 0.05, "wilson")[0] > 0.82
    )
    assert factor == pytest.approx(needed / 200, rel=0.1)


def test_rounding_never_contradicts_the_verdict(home, check):
    rows = gaplens.open(home).check("plain", min={"top1": 0.9}, by="overall").table
    [low] = rows.gate_ci_low
    for limit in (round(low, 3), round(low, 5) - 1e-5, round(low, 5) + 1e-5):
        status, text = check(home, f"plain --min top1={limit:.5f} --by overall")
        shown = float(re.search(r"\(([\d.]+)% to", text)[1]) / 100
        assert (shown >= limit) == (status == 0) == (low >= limit), text


def test_formats(home, check):
    arguments = "plain --min top1=0.94 --max-ratio 2 --by site --format"
    (status, text), (_, markdown) = (check(home, f"{arguments} {f}") for f in ("json", "markdown"))
    result = json.loads(text, parse_constant=pytest.fail)
    assert (status, result["verdict"], result["on"]) == (1, "worse", "intervals")
    assert [each["setting"] for each in result["checks"]] == ["min", *["max_ratio"] * 3]
    assert markdown.startswith("### Worse than required: plain (")
    assert r"| false\_positive\_rate error ratio at most 2 " in markdown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("plain", "There is no requirement to check"),
        ("plian --min top1=0.9", "Did you mean 'plain'"),
        ("plain --min top1=90", "For 90%, give 0.9."),
        ("plain --min top1=-1", "a rate from 0 to 1"),
        ("plain --min top1=nan", "min.top1: Input should be a finite number"),
        ("plain --max-ratio inf", "max_ratio: Input should be a finite number"),
        ("plain --max-ratio 0.8", "greater than or equal to 1"),
        ("plain --min top_1=0.9", "Did you mean 'top1'?"),
        ("plain --min top1=0.5 --max mae=8", "plain has no metric 'mae'"),
        ("plain --min top1=0.9 --by sight", "Did you mean 'site'?"),
        ("plain --min top1=0.9 --min top1=0.8", "names top1 twice"),
        ("plain --max top1=0.9", "higher is better. Give it a min"),
        ("scored --min mae=8", "lower is better. Give it a max"),
        ("scored --max bias=-1", "distance from zero"),
        ("scored --max-ratio 2", "only for rates of errors, which rules out mae and bias"),
        ("plain --max-ratio 2 --metric selection_rate", "only for rates of errors"),
        ("plain --max-ratio 2 --by overall", "max_ratio cannot be applied by overall"),
        ("plain --min top1=0.5 --metric f1", "no requirement is on f1"),
    ],
)
def test_bad_input_exits_2(home, check, arguments, words):
    status, text = check(home, arguments)
    assert (status, words in text) == (2, True), text


@pytest.mark.parametrize("limit", ["0.9", "top1", "top1=90%", "=0.9"])
def test_a_limit_needs_a_metric_and_a_number(home, capsys, limit):
    with pytest.raises(SystemExit, match="2"):
        main(["check", "plain", "--min", limit, "--home", str(home)])
    assert "is not METRIC=NUMBER" in capsys.readouterr().err


def test_python_takes_numpy_and_refuses_other_types(home):
    audit = gaplens.open(home)
    result = audit.check("plain", min={"top1": np.float32(0.75)}, by=("site",))
    assert isinstance(result, gaplens.Assessment)
    assert (result.verdict, result.exit_status) == ("no worse", 0)
    for arguments in [{"min": 0.9}, {"min": {"top1": "0.9"}}, {"max_ratio": 2, "on": "means"}]:
        with pytest.raises(gaplens.InputError, match="Correct these arguments"):
            audit.check("plain", **arguments)


def test_flags_override_the_saved_requirements_without_a_run(home, tmp_path, check):
    saved = (
        '[requirements]\nmin = { top1 = 0.94 }\nmax = { false_positive_rate = 0.3 }\nby = "site"'
    )
    copy = with_requirements(home, tmp_path, saved)
    assert check(copy, "plain")[0] == 1
    status, text = check(copy, "plain --min top1=0.75")
    assert status == 0
    assert 'From [requirements]: max.false_positive_rate = 0.3, by = ["site"].' in text
    assert "Overridden in [requirements]: min.top1 = 0.94." in text
    assert check(copy, "plain --min true_positive_rate=0.5")[0] == 1  # the other min stays
    assert check(copy, "plain --metric false_positive_rate")[0] == 0
    assert check(copy, "plain --metric false_positive_rate --min top1=0.94")[0] == 1
    assert check(copy, "plain --metric f1")[0] == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[requirement]\nmax_ratio = 2", "Did you mean [requirements]?"),
        ("[requirements]\nminimum = { top1 = 0.9 }", "unknown setting 'minimum'"),
        ("[requirements]\nmin = 0.9", "min: Input should be a valid dictionary"),
        ("[requirements]\nmin = {}", "There is no requirement"),
    ],
)
def test_mistakes_in_the_section(home, tmp_path, check, text, words):
    status, said = check(with_requirements(home, tmp_path, text), "plain")
    assert (status, words in said) == (2, True), said


def test_no_answer_is_zero_where_no_result_is_missing(scored):
    assert not query(scored, "from model_metrics where metric = 'no_answer'")
    [model, *_] = query(scored, "from models")
    result = gaplens.open(scored).check(model["model"], max={"no_answer": 0.5}, by="overall")
    assert (result.verdict, [*result.table.estimate]) == ("no worse", [0])


@pytest.mark.parametrize(
    ("release", "arguments", "status", "words"),
    [
        ("format-1", "any --max-ratio 2", 2, "run `gaplens run`"),
        ("format-2", "new --min top1=0.7 --by race", 0, "No worse than required"),
        ("format-2", "new --max-ratio 2", 2, "run `gaplens run`"),
        ("format-2", "new --max no_answer=0.1", 2, "run `gaplens run`"),
        ("format-2-late", "new --max-ratio 9 --by race --metric top1", 0, "9 times the rest's"),
    ],
)
def test_homes_of_earlier_releases(tmp_path, check, release, arguments, status, words):
    old = released_home(release, tmp_path, "home" if release == "format-1" else "faces")
    before = tree(old)
    found, text = check(old, arguments)
    assert (found, words in text) == (status, True), text
    assert tree(old) == before


def test_a_model_at_the_limit_seldom_fails():
    """At 99%, Wilson's interval would fail a level of 50 with three errors, which is too often."""
    found = simulated(50, 700, False, [0], [(1, 1), (4, 1)], CASES[:2])
    most = stats.binom.isf(0.01, 50, 0.05) / 50
    assert all(found[case, (1, 1)]["worse"] <= most for case in CASES[:2])
    assert found[CASES[0], (4, 1)]["worse"] >= 0.9


def test_missing_results_and_the_rest_of_the_missing_level_count_by_weight(tmp_path):
    weights = np.where(ROWS.site == "south", np.where(IS_WRONG, 0.06, 0.02), 0.01)
    said = ROWS.label.where(~IS_WRONG, "other").rename("prediction").to_frame()
    files = {"plain": said, "shy": said[~(IS_WRONG & (ROWS.site == "south"))]}
    models = {name: {"predictions": frame} for name, frame in files.items()}
    catalog = ROWS.assign(w=weights)
    audit = gaplens.run(catalog, models, by="site", weight="w", cluster=False, home=tmp_path)
    shy = audit.check("shy", min={"top1": 0.8}).table.set_index("level")
    assert shy.missing_share["south"] == pytest.approx(60 * 3 / (60 * 3 + 540))
    assert shy.gate_verdict["south"] == "cannot tell"
    rest, known = audit.check("plain", max_ratio=2).table.set_index("level").other, ROWS.site != ""
    assert rest["(missing)"] == pytest.approx(np.average(~IS_WRONG[known], weights=weights[known]))
    assert "weighted by the column 'w'" in repr(audit.check("plain", min={"top1": 0.8}))
    assert "weighted by the column 'w'" in repr(audit.compare("plain", "shy"))


def test_a_ratio_that_no_dimension_can_take_is_refused_beside_a_limit_that_passes(home):
    with pytest.raises(gaplens.InputError, match="max_ratio cannot be applied by overall"):
        gaplens.open(home).check("plain", min={"top1": 0.1}, max_ratio=1.25, by="overall")


def test_the_requirements_may_be_written_before_the_first_run(tmp_path):
    (tmp_path / "audit.toml").write_text("[requirements]\nmin = { top1 = 0.999 }", "utf-8")
    said = ROWS.label.where(~IS_WRONG, "other").rename("prediction").to_frame()
    audit = gaplens.run(ROWS, {"m": {"predictions": said}}, by="site", cluster=False, home=tmp_path)
    assert audit.table("models").model.tolist() == ["m"]
    assert audit.check("m").verdict == "worse"
