models:
  - name: stg_catalog
    description: One row per catalog row.
    columns:
      - {name: catalog_row, description: Position over all catalog files., data_tests: [unique]}
  - name: stg_settings
    description: The one row of settings, read through the `setting` macro.
  - name: stg_scores
    description: >
      One row per model, prompt, admitted image and topic. It stays a view, since it is the only
      large relation: ten million rows a prompt for Dollar Street.
