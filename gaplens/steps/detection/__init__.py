"""From a model's detections to the matches that dbt reads."""
