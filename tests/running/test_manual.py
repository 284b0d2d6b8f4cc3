"""The tutorial as it is printed, and the guides that carry on from it, against one real audit."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir, redirect_stdout
from io import StringIO

import pandas as pd
import pytest
import yaml
from huggingface_hub import ModelCard

from benchmarks.timing import GAPLENS
from embeddings.models.questions import DEFAULT_QUESTION, question_text
from gaplens.cli import main
from gaplens.steps.settings import Settings
from tests import manual
from tests.audits import column, query, quickly

WITH_COMMANDS = ["tutorial.md", "gate.md", "requirements.md"]
WITH_QUERIES = ["choosing.md", "classification.md", "causes.md", "findings.md"]


def typed(commands, folder):
    """The exit status, and the output without what differs from one machine or day to the next."""
    program, *words = manual.words_of(commands)
    with chdir(folder), redirect_stdout(StringIO()) as printed:
        if program != "gaplens":
            program = sys.executable if program == "python" else program
            print(subprocess.check_output([program, *words], encoding="utf-8"))
            status = 0
        elif words[0] == "run":
            status = quickly(folder / "audit", *words[1:], report=True)
        else:
            status = main([*words, "--home", "audit"])
    text = printed.getvalue().replace(str(folder), "/home/you/gestures")
    return status, undated(text)


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "YYYY-MM-DD", text)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The reader's folder, and each command's status and output."""
    folder = tmp_path_factory.mktemp("gestures")
    for name, content in manual.files_to_save(manual.page("tutorial.md")):
        (folder / name).write_text(content, "utf-8")
    commands = [each for name in WITH_COMMANDS for each in manual.commands_in(name)]
    return folder, {each: typed(each, folder) for each in commands}


@pytest.mark.parametrize("name", WITH_COMMANDS)
def test_the_manuals_commands_print_what_is_shown(followed, name):
    printed = {commands: text for commands, (_, text) in followed[1].items()}
    manual.assert_commands_print_what_is_shown(name, printed)


@pytest.mark.parametrize("name", WITH_QUERIES)
def test_the_manuals_queries_give_what_is_shown(followed, name):
    manual.assert_queries_give_what_is_shown(name, followed[0] / "audit")


def test_the_card_opens_as_it_is_shown(followed):
    card = ModelCard.load(followed[0] / "audit" / "report" / "cards" / "candidate.md")
    manual.assert_card_opens_as_is_shown("cards.md", undated(card.text))


def test_the_tutorial_finds_what_it_planted_and_nothing_else(followed):
    """Pasted output can be rewritten, so the story around it is checked apart."""
    folder, results = followed
    home, labels = folder / "audit", pd.read_csv(folder / "labels.csv")
    worse = query(
        home, "from contrasts where metric = 'top1' and topic is null and verdict = 'worse'"
    )
    planted = {("current", "dark"), ("current", "dim"), ("candidate", "senior")}
    assert {(row["model"], row["level"]) for row in worse} == planted
    for row in worse:
        is_right = pd.read_csv(folder / f"{row['model']}.csv").prediction == labels.gesture
        expected = is_right[labels[row["dimension"]] == row["level"]].mean()
        assert row["estimate"] == pytest.approx(expected)
    held = "from held_equal_gaps where (model, dimension, held_equal) = ('current', 'skin', 'room')"
    assert column(home, f"select verdict {held}") == ["partly explained"]
    failures = {commands.strip(): status for commands, (status, _) in results.items() if status}
    assert failures == {
        "gaplens compare current candidate": 1,
        "gaplens compare current candidate --by skin --tolerance 0.01": 3,
        "gaplens check candidate --min top1=0.9": 1,
        "gaplens check current --max-ratio 1.25 --by skin": 1,
        "gaplens check candidate --min top1=0.9 --by skin": 3,
    }


def test_the_ci_job_fails_and_posts_why(followed, tmp_path):
    """Runs the workflow's own gaplens commands, with the guide's [requirements]."""
    folder = shutil.copytree(followed[0], tmp_path / "checkout", symlinks=True)
    with (folder / "audit" / "audit.toml").open("a", encoding="utf-8") as settings:
        settings.write("\n" + manual.examples("requirements.md", "toml")[0])
    [workflow] = map(yaml.safe_load, manual.examples("requirements.md", "yaml"))
    steps = {step.get("name"): step for step in workflow["jobs"]["check"]["steps"]}
    assert steps["Audit"]["run"] == "gaplens run --home audit"
    assert quickly(folder / "audit", report=True) == 0
    assert (folder / steps["Keep the report"]["with"]["path"] / "index.html").exists()
    summary, command = tmp_path / "summary.md", steps["Check"]["run"]
    environment = os.environ | {"GITHUB_STEP_SUMMARY": str(summary)}
    command = ["sh", "-e", "-c", command.replace("gaplens", shlex.quote(str(GAPLENS)), 1)]
    assert subprocess.run(command, cwd=folder, env=environment).returncode == 1
    assert summary.read_text("utf-8").startswith("### Worse than required: candidate")


@pytest.mark.parametrize(
    "name",
    ["choosing.md", "classification.md", "gate.md", "requirements.md", "generative.md", "cards.md"],
)
def test_every_setting_in_the_guides_is_read_as_it_is_written(name):
    examples = manual.examples(name, "toml")
    assert examples
    for text in examples:
        sections = tomllib.loads(text)
        sections["dataset"] = {"catalog": "labels.csv"} | sections.get("dataset", {})
        read = Settings.model_validate(sections).model_dump(mode="json", by_alias=True)
        assert_holds(read, sections)


def assert_holds(read, written):
    """The settings may add defaults, and may turn a single value into a list or a table."""
    if isinstance(written, dict):
        for name, value in written.items():
            assert_holds(read[name], value)
    else:
        forms = [read, *read.values()] if isinstance(read, dict) else [read]
        assert written in forms or [written] in forms


def test_the_question_is_as_it_is_shown():
    asked = question_text(DEFAULT_QUESTION, ["bed", "stove", "lamp", "door"])
    assert manual.examples("generative.md", "text") == [asked + "\n"]
