"""The user's own dbt models: the SQL and YAML files in HOME/models."""
