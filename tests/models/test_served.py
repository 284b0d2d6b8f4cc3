"""When a served model's cached answers are reused, and when its server is asked again."""

import json
import random
import re
from argparse import Namespace
from pathlib import Path

import duckdb
import pytest
from PIL import Image

import gaplens
from benchmarks.seeded import write_catalog
from embeddings.cache.answers import Question, finish_sets
from embeddings.engines.spot_check import sign_of_change
from embeddings.models.generative import Answer
from gaplens.base.errors import InputError
from gaplens.base.files import read_table
from gaplens.cli.prune import prune
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings
from tests.audits import configure, up_to_dbt
from tests.chat_server import Reply, chat_server, completion, error
from tests.datasets import households, without
from tests.plans import rows_and_notes

ROWS = without(households(20, ["bed", "door"]), "income", "region")
ALL = len(ROWS)


class Served:
    """A home whose models share one server. A run stops once the answers are read."""

    def __init__(self, home, server):
        self.home, self.server = home, server

    def run(self, force=False, publish=True, models=None, dataset=None, **settings):
        """Each model's distinct answers. `server.requests` then has this run's."""
        source = {"source": "openai:m", "base_url": self.server.url, "retries": 0, "concurrency": 1}
        models = {name: source | each for name, each in (models or {"m": settings}).items()}
        configure(self.home, models, dataset=dataset or {})
        audit = AuditPlan(Home(self.home), load_settings(self.home / "audit.toml"))
        audit.run.is_forced, self.server.requests = force, []
        self.revisions = audit.revisions
        with audit.home.locked():
            rows = [rows_and_notes(audit, name)[0] for name in audit.models]
        if publish:
            finish_sets(audit.home.cache, audit.revisions.values())
        return [{row.get("answer") for row in each} for each in rows]

    def says(self, letter, until=None):
        """After `until` requests the server wants a key, which stops a run."""
        self.server.reply = lambda _: error(401) if until and self.requests > until else letter

    def interrupted(self, letter, **options):
        self.says(letter, until=20)
        with pytest.raises(InputError, match="401"):
            self.run(**options)
        self.says(letter)

    def refusal(self, **options):
        """The revision that the refusal offers."""
        with pytest.raises(InputError, match=f"(?s){ALL} requests, run with --force") as stop:
            self.run(**options)
        return re.search(r'`revision = "(\w+)"`', str(stop.value))[1]

    @property
    def requests(self):
        return len(self.server.requests)


@pytest.fixture
def served(tmp_path):
    write_catalog(tmp_path / "catalog.csv", ROWS)
    (tmp_path / "photos").mkdir()
    for at, row in enumerate(ROWS):
        Image.new("RGB", (20 + at, 20)).save(tmp_path / row["path"])
    with chat_server(lambda _: "A") as server:
        yield Served(tmp_path, server)


def test_reported_answers_are_reused_only_under_their_revision(served):
    served.run()
    name = served.revisions["m"]
    served.says("B")
    assert (served.refusal(), served.requests) == (name, 0)
    with pytest.raises(InputError, match=name):
        gaplens.run(home=served.home)
    assert (served.run(revision=name, force=True), served.requests) == ([{"A"}], 0)
    for requests in (ALL, 0):
        assert (served.run(revision=2), served.requests) == ([{"B"}], requests)


def test_force_asks_again_and_only_prune_deletes_the_earlier_answers(served):
    served.run()
    old = served.revisions["m"]
    served.says("B")
    assert (served.run(force=True), served.requests) == ([{"B"}], ALL)
    new = served.refusal()
    both = {"old": {"revision": old}, "new": {"revision": new}}
    assert (served.run(models=both), served.requests) == ([{"A"}, {"B"}], 0)
    served.run(revision=new)
    prune(Namespace(home=served.home, dry_run=False))
    assert len([*(served.home / ".gaplens" / "cache" / "answers").iterdir()]) == 1
    assert (served.run(revision=new), served.requests) == ([{"B"}], 0)


@pytest.mark.parametrize("force", [False, True])
def test_an_interrupted_forced_run_resumes_after_a_spot_check(served, force):
    served.run()
    served.interrupted("B", force=True)
    assert (served.run(force=force), served.requests) == ([{"B"}], 5 + ALL - 20)


@pytest.mark.audit
def test_the_command_asks_again_with_force_and_resumes_after_an_error_in_dbt(served):
    served.run()
    served.says("B")
    for requests in (ALL, ALL / 4):
        served.server.requests = []
        answers = read_table(up_to_dbt(served.home, "--force") / "answers.parquet")
        assert (set(answers["answer"].to_pylist()), served.requests) == ({"B"}, requests)


def test_force_does_not_resume_a_run_that_was_not_forced(served):
    served.interrupted("A")
    served.says("B")
    assert (served.run(force=True), served.requests) == ([{"B"}], ALL)


def test_a_run_that_failed_after_its_last_answer_resumes_after_a_spot_check(served):
    served.run(publish=False)
    served.server.reply = lambda _: error(503)
    with pytest.raises(InputError, match=r"could not be checked.*HTTP 503"):
        served.run()
    served.says("A")
    assert (served.run(), served.requests) == ([{"A"}], ALL / 4)


def test_an_interrupted_run_is_not_finished_by_another_checkpoint(served):
    served.interrupted("A", force=True)
    served.says("B")
    served.refusal(force=True)
    assert served.requests == 3 * 5
    assert (served.run(force=True), served.requests) == ([{"B"}], ALL)


def test_a_server_that_names_another_model_has_changed(served):
    def reply(model):
        return Reply(json.dumps(json.loads(completion("A").body) | {"model": model}))

    served.server.reply = lambda _: reply("m-january")
    served.run(publish=False)
    served.server.reply = lambda _: reply("m-june")
    with pytest.raises(InputError, match="'m-january', and now 'm-june'"):
        served.run()


def test_photos_join_a_revision_only_after_a_spot_check(served):
    served.run(dataset={"sample": 20})
    sampled, name = served.requests, served.refusal()
    served.says("B")
    with pytest.raises(InputError, match=r"(?s)spot_checks = 0.*a new `revision`"):
        served.run(revision=name)
    assert served.run(revision=name, spot_checks=0) == [{"A", "B"}]
    assert served.requests == ALL - sampled


def test_no_model_is_asked_in_a_run_that_another_stops(served):
    served.run()
    served.refusal(models={"added": {"source": "openai:added"}, "m": {}})
    assert served.requests == 0


def test_two_models_of_one_name_and_address_are_asked_once(served):
    for force in (False, True):
        served.run(models={"one": {}, "two": {}}, force=force)
        assert served.requests == ALL


def test_an_earlier_releases_answers_are_kept_with_no_request(served):
    served.run(publish=False)
    [label] = served.home.glob(f".gaplens/cache/answers/*/{0:019}-*.parquet")
    label.unlink()
    name = served.refusal()
    assert (served.run(revision=name), served.requests) == ([{"A"}], 0)
    served.says("B")
    assert (served.run(force=True), served.run(revision=name)) == ([{"B"}], [{"A"}])


def test_an_address_that_an_earlier_release_kept_in_the_history_is_not_published():
    model = Path(__file__).parents[2] / "dbt" / "models" / "marts" / "history" / "runs.sql"
    kept = """(
        select 1 as run, 0 as estimates, 0 as disparities,
        map {'served': 'https://internal.example/v1', 'clip': 'abc'} as model_revisions
    )"""
    published = duckdb.sql(re.sub("{{.*}}", kept, model.read_text()))
    assert published.fetchall() == [(1, {"served": "(none)", "clip": "abc"})]


@pytest.mark.parametrize(
    ("before", "now", "least", "most"),
    [(0.9, 0.9, 0, 0.15), (0.7, 0.7, 0, 0.1), (0.5, 0.5, 0, 0.1), (0.9, 0.2, 0.9, 1)],
)
def test_a_server_that_samples_seldom_looks_changed_unless_it_is(before, now, least, most):
    generator, questions = random.Random(0), [Question(str(at), "?") for at in range(16)]

    def answers(asked, chance=now):
        return {each: Answer("A" if generator.random() < chance else "B") for each in asked}

    signs = [
        sign_of_change(answers(questions, before), questions, answers, lambda _, each: each.words)
        for _ in range(2000)
    ]
    assert least <= sum(map(bool, signs)) / len(signs) <= most
