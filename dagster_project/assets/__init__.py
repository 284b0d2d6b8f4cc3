"""Dagster assets. They are thin: the work is in `steps`, `analysis`, `report` and dbt."""
