models:
  - name: aggregation_root_mean_square
    description: >
      The root of the weighted mean of the squares of `value`. One row per series, level and cluster.
    columns:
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
