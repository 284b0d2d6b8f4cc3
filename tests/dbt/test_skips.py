"""dbt skips the models that can have no rows in an audit. A wrong skip would hide a result. The
other tasks and kinds of model make the same comparison beside their own audits."""

import pytest

from gaplens.home import Home
from gaplens.warehouse.dbt_project import descendants
from gaplens.warehouse.empty import needless_models
from tests.audits import assert_skips_change_nothing, manifest


def test_skipping_changes_no_table_for_encoders(built, tmp_path):
    assert_skips_change_nothing(built, tmp_path)


def test_skipping_changes_no_table_for_probabilities(scored, tmp_path):
    assert_skips_change_nothing(scored, tmp_path)


def test_skipping_changes_no_table_for_predictions(faulty, tmp_path):
    assert_skips_change_nothing(faulty, tmp_path)


def test_predictions_alone_need_no_second_dbt_process(faulty):
    late = descendants(manifest(), [key for key in manifest()["sources"] if ".analysis." in key])
    models = {key for key in late if key.startswith("model.")}
    assert models
    assert models <= needless_models(Home(faulty), manifest(), models)


@pytest.mark.parametrize("name", ["int_photos", "int_retrievals", "int_operating_points"])
def test_predictions_alone_skip_the_steps_of_other_tasks_and_kinds(faulty, name):
    needless = needless_models(Home(faulty), manifest(), manifest()["nodes"])
    assert f"model.gaplens.{name}" in needless
