"""dbt's process serves many runs from one parsed project."""

import pytest

from gaplens.home import Home
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt


@pytest.mark.audit
@pytest.mark.real_pipeline
def test_every_run_inlines_the_ephemeral_models(tmp_path):
    for home in (Home(tmp_path / "first"), Home(tmp_path / "second")):
        raise_on_failure(run_dbt(home, "compile", "--no-write-json", "--select", "int_units"))
        [compiled] = home.dbt.glob("target/compiled/**/int_units.sql")
        assert "int_detection_units as (" in compiled.read_text()
