"""What the commands say and return, above all to bad input."""

import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import version
from io import StringIO

import pandas as pd
import pytest

from benchmarks.seeded import write_catalog
from gaplens.cli import main
from gaplens.home import Home
from tests.audits import audited, column, configure, gaplens, quickly, up_to_dbt
from tests.datasets import households, without, write_photos

ROWS = households(8)


@pytest.fixture
def catalog(tmp_path):
    write_photos(tmp_path, ROWS)
    return write_catalog(tmp_path / "catalog.csv", ROWS)


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"dataset": {"catalog": "nowhere.csv"}}, "There is no file at"),
        ({"dataset": {"catalog": "bare.csv"}, "analysis": {"slices": False}}, "no group is named"),
        ({"dataset": {"image_root": "elsewhere"}}, "Set `image_root`"),
        ({"dataset": {"image_rot": "."}}, "Did you mean 'image_root'?"),
        ({"dataset": {"quartile_cuts": [3, 2, 1]}}, "three rising incomes"),
        ({"prompts": {"plain": "a photo"}}, "must contain {topic}"),
        ({"analysis": {"question": "Which?"}}, "must contain {options}"),
        pytest.param(
            {"prompts": {"long": "very " * 80 + "{topic}"}},
            "would cut off the end",
            marks=pytest.mark.audit,
        ),
        pytest.param(
            {"embedding": {"device": "cuda:99"}}, "is not available", marks=pytest.mark.audit
        ),
        ({"analysis": {"metric": "top_1"}}, "Did you mean 'top1'"),
        ({"analysis": {"dimension": "contry"}}, "Did you mean 'country'"),
        ({"report": {"topics": ["toilett"]}}, "Did you mean 'toilet'?"),
    ],
)
def test_bad_input_exits_2_before_a_photo_is_read(catalog, tiny_clip, capsys, sections, words):
    home = configure(catalog.parent, {"tiny": {"source": tiny_clip}}, **sections)
    write_catalog(home / "bare.csv", without(ROWS, "country", "region", "income"))
    assert quickly(home) == 2
    assert words in capsys.readouterr().err
    assert not (home / ".gaplens" / "cache" / "photos").exists()


def test_a_mistyped_model_is_not_kept_in_the_settings(catalog, capsys):
    assert quickly(catalog.parent / "home", catalog, "--model", "siglp2") == 2
    assert "Did you mean 'siglip2'" in capsys.readouterr().err
    assert not (catalog.parent / "home" / "audit.toml").exists()


def test_a_model_that_cannot_be_downloaded(catalog, served):
    environment = os.environ | {"HF_ENDPOINT": served, "HF_HUB_CACHE": str(catalog.parent / "hub")}
    result = gaplens("run", catalog, "--home", catalog.parent / "home", env=environment)
    assert result.returncode == 2
    assert "Could not download google/siglip2-base-patch16-224" in result.stderr


@pytest.mark.audit
def test_run_writes_settings_and_then_follows_them(catalog, tiny_clip, capsys):
    home = audited(catalog.parent / "home", catalog, "--model", tiny_clip, command="embed")
    settings = home / "audit.toml"
    text = settings.read_text().replace("# bare =", "bare =")
    settings.write_text(text.replace("# [analysis]", "[analysis]\ntopic_model = false"))
    scores = catalog.with_name("vendor.csv")
    scores.write_text("id,score\n" + "".join(f"{row['id']},0.2\n" for row in ROWS))
    sources = up_to_dbt(home, "--model", f"scores:{scores}")
    assert {path.stem.partition("+")[2] for path in Home(home).scores.glob("*+*")} == {
        "default",
        "bare",
    }
    assert set(pd.read_parquet(sources / "imported_scores.parquet").model) == {"vendor"}
    assert len(tomllib.loads(settings.read_text())["models"]) == 2
    assert "# image_root" in settings.read_text()


@pytest.mark.parametrize("command", ["run", "demo"])
def test_a_home_with_results_takes_no_other_dataset(built_copy, catalog, capsys, command):
    assert quickly(built_copy, *([catalog] if command == "run" else []), command=command) == 2
    assert "another --home" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["run", "sql", "ui", "docs", "compare a b", "analogies bed"])
def test_an_empty_home_and_a_newer_one_are_refused(tmp_path, capsys, command):
    arguments = [*command.split(), "--home", str(tmp_path)]
    assert main(arguments) == 2
    assert "gaplens demo" in capsys.readouterr().err
    (tmp_path / "format.json").write_text('{"format": 99}')
    assert main(arguments) == 2
    assert "from a newer gaplens" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("csv", "a_1,b,c\n'=1|1&,-0.3333333333333333,2e-07\n"),
        ("json", '{"a_1": "=1|1&", "b": -0.3333333333333333, "c": 2e-07}'),
        ("table", "│ =1|1& │ -0.3333 │ 2e-07 │"),
        ("markdown", r"| =1\|1\& | -0.3333 | 2e-07 |"),
        ("latex", r"=1\textbar{}1\& & -0.3333 & 2e-07 \\"),
    ],
)
def test_sql_formats(built, monkeypatch, capsys, form, words):
    monkeypatch.setenv("GAPLENS_HOME", str(built))
    assert main(["sql", "select '=1|1&' as a_1, -1/3 as b, 2e-7 as c", "--format", form]) == 0
    assert words in re.sub(" +", " ", capsys.readouterr().out)


def test_sql_takes_a_piped_script_and_explains_itself(built, monkeypatch, capsys):
    script = ".tables\nselect 'Up'\n.upper();\n.describe runs\nfrom remedies;\n"
    monkeypatch.setattr("sys.stdin", StringIO(script))
    assert main(["sql", "--format", "csv", "--home", str(built)]) == 0
    out, err = capsys.readouterr()
    assert all(words in out for words in ("\nimages,95,", "\nUP\n", "run_at,TIMESTAMP"))
    assert err.startswith("remedies is empty in this audit. It needs `remedies = true`")
    assert main(["sql", "selec 1", "--home", str(built)]) == 2
    err = capsys.readouterr().err
    assert ("syntax" in err, "read-only" in err) == (True, False)


def test_the_version():
    assert gaplens("--version").stdout == f"gaplens {version('gaplens')}\n"


def test_sql_cannot_write(built, capsys):
    assert main(["sql", "delete from images", "--home", str(built)]) == 2
    assert "attached in read-only mode" in capsys.readouterr().err
    assert column(built, "select count(*) from images") == [95]


def test_sql_imports_nothing_heavy(built):
    code = "import sys; from gaplens.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, "sql", "from quartiles", "--home", built]
    modules = set(subprocess.check_output(command, text=True).split())
    assert "duckdb" in modules
    assert not modules & {"dagster", "dbt", "matplotlib", "pandas", "pydantic", "torch"}
