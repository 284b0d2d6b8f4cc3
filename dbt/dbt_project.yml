# gaplens copies this project to HOME/build/dbt and runs it there, so every path is relative and
# no user's folder name reaches SQL. Thresholds come from the `settings` source, not from vars.
name: gaplens
profile: gaplens
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false
  use_colors: false

models:
  gaplens:
    staging:
      +materialized: view
      +meta: {dagster: {group: staging}}
    intermediate:
      +materialized: table
      +meta: {dagster: {group: intermediate}}
    marts:
      +materialized: table
      dataset: {+meta: {dagster: {group: dataset}}}
      alignment: {+meta: {dagster: {group: alignment}}}
      recall: {+meta: {dagster: {group: recall}}}
      accuracy: {+meta: {dagster: {group: accuracy}}}
      gaps: {+meta: {dagster: {group: gaps}}}

seeds:
  gaplens:
    +meta: {dagster: {group: staging}}
