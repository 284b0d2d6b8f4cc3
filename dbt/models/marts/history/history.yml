models:
  - name: runs
    description: >
      One row per run that changed a result. To forget one, delete its file in HOME/history.
    data_tests:
      - one_row_per: {arguments: {keys: [run]}}
    columns:
      - &run {name: run, data_type: bigint, description: '{{ doc("run") }}'}
      - &run_at {name: run_at, data_type: timestamp, description: '{{ doc("run_at") }}'}
      - &gaplens_version
        name: gaplens_version
        data_type: varchar
        description: The version that made the run.
      - &model_revisions
        name: model_revisions
        data_type: map(varchar, varchar)
        description: "Each model's name and revision, as in `models`."
      - &data_fingerprint
        name: data_fingerprint
        data_type: varchar
        description: '{{ doc("data_fingerprint") }}'
      - &photos_fingerprint
        name: photos_fingerprint
        data_type: varchar
        description: '{{ doc("photos_fingerprint") }}'
      - &images {name: images, data_type: bigint, description: Evaluated images.}
      - &is_sample
        name: is_sample
        data_type: boolean
        description: True when only a sample was audited.

  - name: recorded_runs
    description: >
      One row per run in HOME/history, and one for this run if it changes a result. The publish step
      saves that row as the run's file.
    columns:
      - *run
      - *run_at
      - *gaplens_version
      - *model_revisions
      - *data_fingerprint
      - *photos_fingerprint
      - *images
      - *is_sample
      - {name: estimates, description: "The run's rows of `estimates`, as a list."}
      - {name: disparities, description: "The run's rows of `disparities`, as a list."}

  - name: estimate_history
    description: One row per run and row of its `estimates`, without the effective size.
    columns:
      - *run
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &metric {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: observations, data_type: bigint, description: '{{ doc("observations") }}'}
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: is_thin_evidence, data_type: boolean, description: '{{ doc("is_thin_evidence") }}'}
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}

  - name: disparity_history
    description: One row per run and row of its `disparities`.
    columns:
      - *run
      - *model
      - *prompt
      - *metric
      - *dimension
      - {name: worst_level, data_type: varchar, description: The level served worst.}
      - {name: best_level, data_type: varchar, description: The level served best.}
      - {name: worst, data_type: double, description: "The worst level's estimate."}
      - {name: best, data_type: double, description: "The best level's estimate."}
      - {name: gap, data_type: double, description: The distance between them.}
      - {name: ci_low, data_type: double, description: As in `disparities`.}
      - {name: ci_high, data_type: double, description: As in `disparities`.}
      - {name: ratio, data_type: double, description: The lower of the two over the higher.}
      - {name: verdict, data_type: varchar, description: "differs, or cannot tell."}
      - {name: surely_worse_level, data_type: varchar, description: As in `disparities`.}
      - {name: surely_better_level, data_type: varchar, description: As in `disparities`.}
      - {name: levels_compared, data_type: bigint, description: Solid levels.}
      - {name: thin_levels, data_type: bigint, description: Levels left out as thin evidence.}
