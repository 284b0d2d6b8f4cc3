sources:
  - name: analysis
    meta:
      external_location: "read_parquet('../sources/tables/{name}.parquet')"
    tables:
      - name: tried_conditions
        description: One row per condition under which some model has results.
        meta: {dagster: {asset_key: [computed, tried_conditions]}}
        columns: &conditions
          - &condition {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
          - name: sweep
            data_type: varchar
            description: "The entry of [conditions], which all strengths of a sweep share."
          - name: change
            data_type: varchar
            description: "How the photos were changed, such as `blur`. Null for imported results."
          - {name: strength, data_type: double, description: "The change's number, if it has one."}
          - {name: description, data_type: varchar, description: The change in words.}
          - name: identity
            data_type: varchar
            description: "The change and its strength, or the hash of its function's file."
          - name: position
            data_type: bigint
            description: "The order of the settings, with the mildest of a sweep first."
      - name: condition_influences
        description: >
          One row per model, prompt, condition, judged metric, level and cluster, with the level's
          figures on the units that have a result both clean and under the condition. A mean over
          labels has rows for each label.
        meta: {dagster: {asset_key: [computed, condition_influences]}}
        columns:
          - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
          - *condition
          - &metric {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
          - {name: topic, data_type: varchar, description: "The label, in a mean over labels."}
          - {name: level_id, data_type: integer, description: "As in `int_levels`."}
          - {name: cluster_id, data_type: bigint, description: A number for the cluster.}
          - {name: observations, data_type: double, description: '{{ doc("observations") }}'}
          - {name: size, data_type: double, description: '{{ doc("size") }}'}
          - {name: is_counted, data_type: boolean, description: '{{ doc("is_counted") }}'}
          - {name: mass_per_trial, data_type: double, description: '{{ doc("mass_per_trial") }}'}
          - {name: efficiency, data_type: double, description: '{{ doc("efficiency") }}'}
          - &clean {name: clean, data_type: double, description: The figure on the clean photos.}
          - &estimate {name: estimate, data_type: double, description: The figure under the condition.}
          - {name: clean_influence, data_type: double, description: "The cluster's on `clean`."}
          - {name: influence, data_type: double, description: "The cluster's on `estimate`."}
      - name: changed_estimates
        description: The rows of `estimates` under each condition.
        meta: {dagster: {asset_key: [computed, changed_estimates]}}
        columns: &estimates
          - *model
          - *prompt
          - *condition
          - *metric
          - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
          - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}
          - *estimate
          - {name: ci_low, data_type: double, description: The low end of its 95% interval.}
          - {name: ci_high, data_type: double, description: Its high end.}
          - &clusters {name: clusters, data_type: bigint, description: "The level's clusters."}
          - &thin {name: is_thin_evidence, data_type: boolean, description: True for too few clusters.}
          - &label {name: label, data_type: varchar, description: '{{ doc("label") }}'}

models:
  - name: conditions
    description: >
      One row per condition under which some model has results. The schema `under CONDITION` has the
      tables that the gates read, such as `estimates`, for the photos under it.
    data_tests:
      - one_row_per: {arguments: {keys: [condition]}}
    columns: *conditions

  - name: condition_estimates
    description: >
      One row per model, prompt, condition, metric and level: its figure under that condition, as
      `estimates` has it for the clean photos. `condition_effects` tests the changes.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, condition, metric, dimension, level]}}
    columns: *estimates

  - name: condition_changes
    description: >
      The paired change under each condition, with the columns of an aggregation: one row per series,
      level and cluster. Here a series is a model, prompt, condition and metric.
    columns:
      - {name: series_id, description: A number for the series.}
      - {name: level_id, description: "As in `int_levels`."}
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: condition, description: '{{ doc("condition") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: clean, description: The figure on the clean photos.}
      - {name: changed, description: The figure under the condition.}
      - {name: estimate, description: The change.}
      - {name: mass_per_trial, description: '{{ doc("mass_per_trial") }}'}
      - {name: efficiency, description: '{{ doc("efficiency") }}'}
      - {name: cluster_id, description: A number for the cluster.}
      - {name: observations, description: '{{ doc("observations") }}'}
      - {name: size, description: '{{ doc("size") }}'}
      - {name: influence, description: "The cluster's influence on the change."}
      - {name: is_counted, description: '{{ doc("is_counted") }}'}
      - {name: trials, description: "Always null, since a change is no rate."}

  - name: condition_effects
    description: >
      One row per model, prompt, condition, judged metric and level: how its figure changes when the
      same photos are changed, and whether it changes more than the rest's. Both figures use the
      units that have a result both ways. A mean over labels uses the labels that all of the
      dimension's levels with enough clusters have.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, condition, metric, dimension, level]}}
    columns:
      - *model
      - *prompt
      - *condition
      - *metric
      - *dimension
      - *level
      - *clean
      - *estimate
      - name: change
        data_type: double
        description: >
          `estimate` minus `clean`. Where nearest zero is best, it is the change in the distance from
          zero.
      - {name: ci_low, data_type: double, description: "The low end of the change's 95% interval."}
      - {name: ci_high, data_type: double, description: Its high end.}
      - name: other_change
        data_type: double
        description: "The change for the rest: the dimension's other levels, without `(missing)`."
      - {name: difference, data_type: double, description: "`change` minus `other_change`."}
      - name: difference_low
        data_type: double
        description: >
          The low end of the difference's interval. All of a model's intervals hold together 95% of
          the time, over its conditions, judged metrics, dimensions and levels.
      - {name: difference_high, data_type: double, description: Its high end.}
      - name: verdict
        data_type: varchar
        description: >
          `worse` if the condition harms this level significantly more than the rest, and `better` if
          less. Otherwise it is `alike` if the interval lies within the tolerance, or `cannot tell`.
          It is null for the whole dataset and for `(missing)`, which have no rest, and where the
          level or the rest has too few clusters.
      - {name: other_clean, data_type: double, description: "The rest's figure on the clean photos."}
      - {name: other_estimate, data_type: double, description: "The rest's under the condition."}
      - *clusters
      - *thin
      - *label
