"""Most tests audit without dbt and Dagster, which must make no difference to any table."""

from unittest.mock import patch

from tests.audits import all_tables, assert_same_tables, audited


def test_the_quick_route_publishes_the_same_tables_as_the_real_command(built, built_copy):
    (built_copy / "warehouse.duckdb").unlink()
    with patch("dagster.JobDefinition.execute_in_process", side_effect=AssertionError):
        audited(built_copy, "--force")
    assert_same_tables(all_tables(built_copy), all_tables(built))
