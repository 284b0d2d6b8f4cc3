"""The work before dbt that joins the data, the models and the task. Dagster's assets call it."""
