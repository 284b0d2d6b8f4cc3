sources:
  - name: provenance
    tables:
      - name: run_files
        description: >
          One row per file in HOME/history. The last row is this run's, and has no results yet.
        meta:
          external_location: "read_parquet('../sources/tables/run_files.parquet')"
          dagster: {asset_key: [computed, run_files]}
        columns:
          - {name: run, data_type: bigint, description: '{{ doc("run") }}'}
          - {name: run_at, data_type: timestamp, description: '{{ doc("run_at") }}'}
          - {name: gaplens_version, data_type: varchar, description: The version that made the run.}
          - name: model_revisions
            data_type: "map(varchar, varchar)"
            description: "Each model's name and revision."
          - name: data_fingerprint
            data_type: varchar
            description: '{{ doc("data_fingerprint") }}'
          - name: photos_fingerprint
            data_type: varchar
            description: '{{ doc("photos_fingerprint") }}'
          - {name: images, data_type: bigint, description: Evaluated images.}
          - {name: is_sample, data_type: boolean, description: True when only a sample was audited.}
          - name: estimates
            data_type: >-
              struct(model varchar, prompt varchar, metric varchar, dimension varchar, level varchar,
              observations bigint, clusters bigint, estimate double, ci_low double, ci_high double,
              is_thin_evidence boolean, label varchar)[]
            description: "The run's rows of `estimates`, as a list."
          - name: disparities
            data_type: >-
              struct(model varchar, prompt varchar, metric varchar, dimension varchar,
              worst_level varchar, best_level varchar, worst double, best double, gap double,
              ci_low double, ci_high double, ratio double, verdict varchar,
              surely_worse_level varchar, surely_better_level varchar, levels_compared bigint,
              thin_levels bigint)[]
            description: "The run's rows of `disparities`, as a list."
