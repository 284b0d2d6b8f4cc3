"""The recipe in docs/architecture.md: one SQL model, its YAML and one row of the seed."""

import re
import shutil
from pathlib import Path

from benchmarks.seeded import write_catalog, write_vectors
from dagster_project.cli import main
from gaplens.warehouse import dbt_project
from tests.datasets import households, without
from tests.running import audited, configure, query

MANUAL = Path(__file__).parents[1] / "docs" / "architecture.md"


def test_a_new_metric_gets_intervals_a_gate_and_a_place_in_the_report(tmp_path, monkeypatch):
    project = shutil.copytree(dbt_project.PACKAGED_PROJECT, tmp_path / "dbt")
    monkeypatch.setattr(dbt_project, "PACKAGED_PROJECT", project)
    recipe = dict(re.findall(r"```(sql|yaml|csv)\n(.*?)```", MANUAL.read_text(), re.S))
    (project / "models/metrics/metric_far_miss.sql").write_text(recipe["sql"])
    (project / "models/metrics/metric_far_miss.yml").write_text(recipe["yaml"])
    with (project / "seeds/metrics.csv").open("a") as seed:
        seed.write(recipe["csv"])

    home, rows = tmp_path / "home", households(60, list("abcdefgh"))
    sided = [row | {"side": row["region"]} for row in rows]
    write_catalog(home / "catalog.csv", without(sided, "country", "region", "income"))
    models = {
        "good": write_vectors(home, "good", rows, 32, lambda row: 4),
        "bad": write_vectors(home, "bad", rows, 32, lambda row: 4 * (row["region"] == "North")),
    }
    configure(home, models, groups={"side": "side"}, analysis={"metric": "far_miss"})
    audited(home, report=True)

    [row] = query(home, "from disparities where metric = 'far_miss' and model = 'bad'")
    assert (row["worst_level"], row["verdict"]) == ("South", "differs")
    assert row["ci_low"] < 5 / 8 < row["ci_high"]  # a blind guess among eight topics
    ranks = query(home, "select model, metric from rankings order by rank")
    assert ranks == [{"model": name, "metric": "far_miss"} for name in ("good", "bad")]
    for names, status in [(["good", "bad"], 1), (["bad", "good"], 0)]:
        assert main(["compare", *names, "--metric", "far_miss", "--home", str(home)]) == status
    for name in ("index.html", "cards/bad.md"):
        text = (home / "report" / name).read_text()
        assert "rate of far misses differs by side, and is highest for South" in text
