gaplens:
  target: build
  outputs:
    build: &build
      type: duckdb
      path: ../build.duckdb
      threads: 2  # one model is compiled while another runs; DuckDB uses all the cores for each
      plugins:
        - module: gaplens.warehouse.distributions  # t_critical and t_tail
        - module: gaplens.warehouse.in_dbt  # reads each table's first rows for the Dagster UI
      config_options:
        autoinstall_known_extensions: false
        # Beyond this DuckDB spills to disk.
        memory_limit: "{{ env_var('GAPLENS_MEMORY_LIMIT', '2GB') }}"
    # The user's own models are tried here first, on empty tables.
    trial: {<<: *build, path: trial/build.duckdb}
    # dbt docs read the columns' types here, so that they need not wait for a run.
    docs: {<<: *build, path: described/build.duckdb}
