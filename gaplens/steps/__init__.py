"""The work before dbt, as plain functions of an audit. Each writes Parquet under the home."""
