# Every model in a folder named `aggregations` is a DuckDB table function, picked up automatically.
# It reads `query_table(observed)`: series_id, level_id, cluster_id, topic, truth, score, value,
# weight and sample_weight. As a function, it can be called on the audit's observations and on any
# subset of them.
models:
  - name: aggregation_mean
    description: >
      The weighted mean of `value`. One row per series, level and cluster, with the cluster's
      influence by the jackknife.
    columns: &columns
      - {name: series_id, description: As in the observations.}
      - {name: level_id, description: As in the observations.}
      - {name: cluster_id, description: As in the observations.}
      - {name: observations, description: '{{ doc("observations") }}'}
      - {name: size, description: '{{ doc("size") }}'}
      - {name: estimate, description: '{{ doc("estimate") }}'}
      - {name: influence, description: '{{ doc("influence") }}'}
      - {name: is_counted, description: '{{ doc("is_counted") }}'}
      - {name: trials, description: '{{ doc("given_trials") }}'}
      - {name: mass_per_trial, description: '{{ doc("mass_per_trial") }}'}
      - {name: efficiency, description: '{{ doc("efficiency") }}'}

  - name: aggregation_mean_over_topics
    description: >
      The macro average of `value`: each topic weighs the same in a level, however many observations
      it has. One row per series, level and cluster.
    columns: *columns

  - name: aggregation_auroc
    description: >
      The area under the ROC curve of `score` against `truth`, with a tie as a half. One row per
      series, level that has both classes, and cluster. Influences are Obuchowski's (Biometrics
      1997). The clusters that count are those with a positive or those with a negative, whichever
      are fewer.
    columns: *columns

  - name: aggregation_average_precision
    description: >
      The mean of the precision at each positive's `score`, as scikit-learn has it. One row per
      series, level that has both classes, and cluster. An influence is the derivative by the
      cluster's weight. The clusters that count are those with a positive.
    columns: *columns

  - name: aggregation_f1
    description: >
      The harmonic mean of precision and the true positive rate, where `score` is 1 for a selected
      unit and 0 for another. One row per series, level and cluster.
    columns: *columns
