# Every model in this folder is a DuckDB table function, and is found by its place alone. It reads
# `query_table(observed)`: series_id, level_id, cluster_id, topic, truth, score, value and weight.
# Being a function, it serves the audit and each analysis that judges other observations.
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

  - name: aggregation_mean_over_topics
    description: >
      The macro average of `value`: each topic weighs the same in a level, however many observations
      it has. One row per series, level and cluster.
    columns: *columns
