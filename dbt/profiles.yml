gaplens:
  target: build
  outputs:
    build:
      type: duckdb
      path: ../build.duckdb
      threads: 2  # one model is compiled while another runs; DuckDB uses all the cores for each
      # dagster-dbt reads columns through this profile too, and must not keep the file locked.
      keep_open: "{{ env_var('GAPLENS_IS_DBT', 'False') | as_bool }}"
      plugins:
        - module: gaplens.warehouse.distributions  # t_critical and t_tail
      config_options:
        autoinstall_known_extensions: false
        # Beyond this DuckDB spills to disk.
        memory_limit: "{{ env_var('GAPLENS_MEMORY_LIMIT', '2GB') }}"
