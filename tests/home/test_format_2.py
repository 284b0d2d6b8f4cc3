"""What commit bf6d307 released keeps working: its homes, tables, exports and arguments."""

import json
import shutil
from unittest.mock import patch

import duckdb
import pandas as pd
import pytest
import tomlkit

import gaplens
from gaplens.cli import main
from gaplens.home import Home
from gaplens.steps.settings import Settings
from gaplens.warehouse.empty import needless_models
from tests.audits import all_tables, assert_same_tables, audited, column, manifest, query
from tests.datasets import faces
from tests.pages import moved_export
from tests.releases import released_home, tree

TYPES = """
    select table_name, list((column_name, data_type) order by column_index) as columns
    from duckdb_columns() where not internal group by all
"""
# The tiny encoder's text vectors are cached, but its scores are a float32 product on this CPU.
NOISE = 1e-6
# These now set a level against the rest, where they set it against the best.
CAUSES = ["held_equal_gaps", "gaps_within", "particular_confusions"]
# A mean's interval has been corrected for unequal clusters and for skew, so it may be wider.
WITH_MEANS = ["estimates", "topic_estimates"]
WITH_MEANS += [f"score_by_{name}" for name in ("quartile", "country", "region", "range")]
# So may a rate's, in the few cells where one large cluster holds most of the errors.
WITH_HEAPS = ["topic_estimates", "recall_by_topic", "recall_by_topic_quartile"]
REWORDED = {"wording": {"^recall$": "retrieval recall"}, "caveat": {"^Recall": "Retrieval recall"}}


@pytest.fixture(scope="module", params=["home", "faces"])
def old(request, tmp_path_factory):
    return released_home("format-2", tmp_path_factory.mktemp("released"), request.param)


@pytest.fixture(scope="module")
def rerun(old):
    home = shutil.copytree(old, old.with_name("rerun"))
    # The changelog's step that keeps the earlier appearance diversity.
    settings = tomlkit.parse((home / "audit.toml").read_text())
    settings.setdefault("analysis", {})["topic_model"] = "hf:sentence-transformers/all-MiniLM-L6-v2"
    if old.name == "home":  # and the one that keeps income ahead of the user's groups
        settings["analysis"]["dimension"] = "quartile"
    (home / "audit.toml").write_text(tomlkit.dumps(settings))
    return audited(home, report=True)


def models(home):
    return ("old", "new") if home.name == "faces" else ("tiny", "vendor")


def without_new_metrics(table, old):
    if "metric" not in table:
        return table
    is_new = table.metric.isin(column(old.with_name("rerun"), "select metric from model_metrics"))
    is_new &= ~table.metric.isin(column(old, "select metric from model_metrics"))
    kept = table[~is_new].reset_index(drop=True)
    if "position" in kept:  # new metrics come between the old, which keep their order
        kept["position"] = kept.position.rank(method="dense").astype(int)
    return kept


def test_it_opens_unchanged(old):
    before = tree(old)
    audit, (worse, better) = gaplens.open(old), models(old)
    assert len(audit.table("table_status")) == 81 + (old.name == "home")
    assert better in repr(audit)
    dimension, metric = ("race", "top1") if old.name == "faces" else ("quartile", "recall")
    released = {"rule": "worst", "by": dimension, "metric": metric}  # that release's defaults
    assert audit.compare(worse, better, **released).verdict == "no worse"
    assert audit.compare(better, worse).verdict == "worse"
    assert tree(old) == before


def test_it_can_be_the_baseline_of_a_newer_home(old, rerun):
    today, before = gaplens.open(rerun), tree(old)
    across = today.compare(*models(old), baseline_home=old)
    assert tree(old) == before
    pd.testing.assert_frame_equal(across.table, today.compare(*models(old)).table, atol=NOISE)


def test_its_next_run_encodes_nothing_again(old, rerun):
    def keys(home, kinds):
        cache = old / "cache" if home == old else Home(home).cache
        shards = cache.glob(f"{kinds}/*/*.parquet")
        return sorted(key for path in shards for key in pd.read_parquet(path).key)

    for kinds in ("images", "sentences"):
        assert keys(rerun, kinds) == keys(old, kinds)
        assert bool(keys(old, kinds)) == (old.name == "home")
    texts = keys(old, "texts")  # the phrases that name slices are new
    assert [key for key in keys(rerun, "texts") if key in texts] == texts


def test_its_next_run_keeps_the_history(old, rerun):
    kept = {"home": 2, "faces": 1}[old.name]
    for table in ("runs", "estimate_history", "disparity_history"):
        before, after = (
            gaplens.open(home).sql(f"from {table} order by all") for home in (old, rerun)
        )
        pd.testing.assert_frame_equal(after[after.run <= kept][before.columns], before)
    assert (before.run.max(), after.run.max()) == (kept, kept + 1)  # it has further metrics


def test_every_column_keeps_its_name_type_and_place(old, rerun):
    after = {row["table_name"]: row["columns"] for row in query(rerun, TYPES)}
    for name, columns in (row.values() for row in query(old, TYPES)):
        assert after[name][: len(columns)] == columns


def test_every_row_and_figure_is_equal(old, rerun):
    # These two list what gaplens has, so they may gain rows.
    expected = all_tables(old, but=["audit_settings", "metrics", *CAUSES])
    after = all_tables(rerun)
    if old.name == "home":
        assert [name for name, table in expected.items() if table.empty] == []
    actual = {
        name: without_new_metrics(after[name][table.columns], old)
        for name, table in expected.items()
    }
    for name in WITH_MEANS:
        new, was = actual[name], expected[name]
        is_mean = was.get("metric", pd.Series("score", was.index)).isin(["score", "error"])
        growth = ((new.ci_high - new.ci_low) / (was.ci_high - was.ci_low))[is_mean]
        assert growth.dropna().between(1 - NOISE, 1.6).all(), name
        assert (growth > 1.25).sum() <= len(growth) / 50, name
        new.loc[is_mean, ["ci_low", "ci_high"]] = was.loc[is_mean, ["ci_low", "ci_high"]]
    for name in WITH_HEAPS:
        new, was = actual[name], expected[name]
        is_wider = (new.ci_low < was.ci_low - NOISE) & (new.ci_high > was.ci_high)
        assert is_wider.sum() <= 1 + len(was) / 200, name
        new.loc[is_wider, ["ci_low", "ci_high"]] = was.loc[is_wider, ["ci_low", "ci_high"]]
    for tables in (actual, expected):  # the default tolerance of a mean follows its spread
        needed = tables["data_needed"]
        tables["data_needed"] = needed[~needed.metric.isin(["score", "error"])]
    # A comparison is now sized for the gate too, and a cluster in several levels counts once.
    new, was = actual["data_needed"].copy(), expected["data_needed"]
    assert (new.clusters <= was.clusters).all()
    is_comparison, is_spanned = was.question == "comparison", new.clusters < was.clusters
    for rows, sizes in [
        (is_comparison, ["clusters_per_level", "more_clusters"]),
        (is_spanned, ["clusters", "more_clusters", "more_for_interval"]),
    ]:
        new.loc[rows, sizes] = was.loc[rows, sizes]
    actual["data_needed"] = new
    expected["model_metrics"] = expected["model_metrics"].replace(REWORDED, regex=True)
    if old.name == "home":  # a note that a model is guessing has moved into the answer
        notes = expected["audit_notes"]
        is_moved = notes.note.str.startswith("tiny may do no better than chance")
        expected["audit_notes"] = notes[~is_moved].reset_index(drop=True)
        assert after["findings"].sentence.str.startswith("tiny does no better than chance").any()
    assert_same_tables(actual, expected, NOISE)
    for kept in (
        "select (replace(setting, 'min_households', 'min_clusters'), value) from audit_settings "
        "where setting not in ('gaplens', 'report.photos') "
        "and setting not in ('analysis.tolerance', 'analysis.dimension')",
        "select (metric, is_rate, direction, unit, is_comparable, priority) from metrics",
    ):
        assert set(column(old, kept)) <= set(column(rerun, kept))


def test_dbt_builds_only_those_tables_of_the_paper_that_have_rows(old, rerun):
    models = (node for node in manifest()["nodes"].values() if node["resource_type"] == "model")
    paper = {node["name"] for node in models if node["fqn"][1] == "paper"}
    ids = {f"model.gaplens.{name}" for name in paper}
    needless = needless_models(Home(rerun), manifest(), manifest()["nodes"])
    built = {key.rpartition(".")[2] for key in ids - needless}
    steps = {name for name in paper if name.startswith("paper_")}
    filled = set(column(old, "select table_name from table_status where rows > 0"))
    assert built - steps == filled & paper
    if old.name == "faces":
        assert built & steps == {"paper_estimates", "paper_accuracies"}


def test_every_export_is_still_written_with_its_figures(old, rerun):
    exports = [path for path in (old / "report").rglob("*") if path.is_file()]
    assert {path.suffix for path in exports} >= {".csv", ".json", ".md", ".svg", ".html"}
    for path in exports:
        new = moved_export(rerun, path.relative_to(old / "report"))
        assert new.stat().st_size or path.suffix in (".png", ".pdf"), path  # see `only_svg`
        if path.suffix == ".csv" and "settings" not in path.name:
            before = pd.read_csv(path)
            if path.name == "analogies.csv":
                before = before.filter(regex="^(?!.*image_id)")
            after = without_new_metrics(pd.read_csv(new)[before.columns], old)
            if old.name == "home":  # it has means, whose intervals the tables' test checks
                before, after = (
                    each.filter(regex="^(?!.*ci_(low|high))") for each in (before, after)
                )
            pd.testing.assert_frame_equal(after, before, atol=NOISE, obj=path.name)
        if path.suffix == ".json":
            before, after = (json.loads(p.read_text()) for p in (path, new))
            assert before.keys() <= after.keys()
            assert before["results"].keys() <= after["results"].keys()


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("demo", "force"),
        ("run", "force model label by cluster sample"),
        ("embed", "model label by cluster sample"),
        ("sql", "format"),
        ("compare", "by metric tolerance baseline-home format"),
        ("analogies", "country quartile model top"),
        ("prune", "dry-run"),
        ("ui", "port"),
        ("docs", "port"),
    ],
)
def test_every_flag_is_still_there(command, flags, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert {f"--{flag}" for flag in ["home", *flags.split()]} <= {*capsys.readouterr().out.split()}


@pytest.mark.audit
def test_every_argument_of_run_still_has_its_effect(tmp_path):
    rows = faces(60, m=0.9).assign(person=lambda table: table.index // 3)
    said = rows[["image_id", "m"]].rename(columns={"m": "prediction"})
    stop = patch("dagster_project.runs.execute.execute", side_effect=KeyboardInterrupt)
    with stop as execute, pytest.raises(KeyboardInterrupt):
        gaplens.run(
            rows.drop(columns="m"),
            {"m": {"predictions": said}},
            label="gender",
            by=["race"],
            cluster="person",
            sample=30,
            settings={"dataset": {"positive": "Female"}},
            home=tmp_path,
            force=True,
        )
    audit = execute.call_args.args[0]
    assert (audit.home.root, audit.run.is_forced, audit.settings.dataset.sample) == (
        tmp_path,
        True,
        30,
    )
    saved = tomlkit.parse((tmp_path / "audit.toml").read_text())
    assert saved["dataset"]["columns"] == {"topics": "gender", "cluster": "person"}
    assert (saved["dataset"]["positive"], [*saved["groups"]]) == ("Female", ["race"])
    assert len(pd.read_parquet(tmp_path / saved["dataset"]["catalog"])) == 60
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / saved["models"]["m"]["predictions"]), said
    )


@pytest.mark.audit
def test_every_argument_of_compare_still_has_its_effect(tmp_path):
    home = released_home("format-2", tmp_path, "faces")
    audit, chosen = gaplens.open(home=home), {"by": "age", "metric": "top1", "rule": "worst"}
    ages = "select level from estimates where dimension = 'age'"
    strict = audit.compare(baseline="new", candidate="old", tolerance=0.01, **chosen)
    assert strict.verdict == "worse"
    assert set(strict.table.level) - {"all", "(worst)"} == set(column(home, ages))
    assert {check["metric"] for check in strict.checks} == {"top1"}
    assert audit.compare("new", "old", tolerance=0.9, **chosen).verdict == "no worse"
    with pytest.raises(gaplens.InputError, match="There is no warehouse in"):
        audit.compare("new", "old", baseline_home=tmp_path / "absent")


def test_the_gate_does_not_pass_on_a_url_that_was_kept_as_a_revision(tmp_path):
    released_home("format-2", tmp_path)
    with duckdb.connect(tmp_path / "faces" / "warehouse.duckdb") as database:
        database.execute("update models set source = 'openai:m', revision = 'http://internal/v1'")
    audit = gaplens.open(tmp_path / "faces")
    result = audit.compare(*audit.table("models").model[:2])
    assert result.revisions == {"baseline": "openai:m", "candidate": "openai:m"}
    assert "internal" not in result.to_json() + result.to_markdown()


def test_every_setting_of_a_model_is_still_taken():
    trust = {"allow_pickle": True, "trust_remote_code": True}
    reading = {"columns": {"image_id": "id"}, "loose_ids": True}
    asking = {"processor": {"do_image_splitting": False}, "max_tokens": 4, "image_size": 64}
    served = {"api_key_env": "KEY", "concurrency": 2, "timeout": 1.0, "retries": 0}
    given = [
        {"source": "siglip2"},
        {"source": "vlm:some/model", **asking},
        {"source": "openai:model", "base_url": "http://127.0.0.1:1/v1", **asking, **served},
        {"image_vectors": "a.parquet", "text_vectors": "b.parquet"},
        {"scores": "a.csv", **reading},
        {"predictions": "a.csv", **reading},
        {"outcomes": "a.csv", "lower_is_better": ["error"], **reading},
    ]
    named = {f"m{at}": model | trust for at, model in enumerate(given)}
    settings = Settings.model_validate({"dataset": {"catalog": "c.csv"}, "models": named})
    assert {n: m.model_dump(exclude_unset=True) for n, m in settings.models.items()} == named
