macros:
  - name: union_of
    description: The rows of these models as one table, with their columns matched by name.

  - name: values_of
    description: >
      The rows of the built-in metrics and of these models of the user's as one table, with at least
      the columns of `observations`. A user's metric replaces a built-in one of its name, and a task
      keeps only its own built-in metrics.

  - name: as_outcomes
    description: >
      Observations as they count for all topics together. A unit's rows are averaged column by
      column, unless the metric counts each labelled pair.

  - name: chance_in_top
    description: >
      The chance that a label is among the first k, where those that tie with the best label are
      drawn by lot for the places that are left.

  - name: setting
    description: >
      One value from audit.toml, as a subquery.

  - name: as_text
    description: >
      Text as a SQL literal, or null.

  - name: as_quartile
    description: >
      The paper's income bins as an enum, which sorts from poor to rich.

  - name: most_held_equal
    description: >
      How many dimensions are held equal. Each is set against each other one, so without a limit the
      work would be quadratic.

  - name: own_metrics
    description: >
      The models in HOME/models that are metrics, with their columns and `meta`. Each home's copy of
      the project fills it in.

  - name: materialization_table_duckdb
    description: Builds a table by `replace_at_once`.

  - name: materialization_view_duckdb
    description: Builds a view by `replace_at_once`, or in dbt's way if it is the user's own.

  - name: replace_at_once
    description: >
      Replaces a table or a view in one atomic statement, after checking its contract. dbt's own way
      (create, rename, drop, with grants and indexes) takes longer than most of the queries here.

  - name: test_one_row_per
    description: >
      A data test: no two rows have the same values of `keys`.

  - name: test_sound_interval
    description: >
      A data test: an interval holds its estimate, and is absent only for thin evidence. A rate's
      lies between 0 and 1.

  - name: test_evenly_excluded
    description: >
      A data test that warns of a group that lost far more photos than the others, which can make a
      gap or hide one.

  - name: described_metrics
    description: >
      The `metrics` seed as it holds for an audit's observations. A metric whose rows all have a
      truth and a topic goes by label. The setting `positive` narrows a metric at a threshold to that
      label, and among exclusive classes every metric that goes by label.

  - name: most_judged_classes
    description: >
      With more exclusive classes than this, no class is judged against the rest unless
      [analysis] `metric` or [dataset] `positive` asks for it.

  - name: clusters_needed
    description: >
      The clusters that each level needs for a verdict with a given power. `data_needed` and
      `gaplens plan` both use it.
