sources:
  - name: parquet
    description: Files that the Python assets write under HOME/parquet.
    meta:
      external_location: "read_parquet('../../parquet/{name}.parquet')"
    tables:
      - name: catalog
        description: One row per row of the user's catalog files, usable or not.
        meta: {dagster: {asset_key: [catalog]}}
      - name: labels
        description: One row per image and topic, trimmed and in lower case.
        meta: {dagster: {asset_key: [labels]}}
      - name: settings
        description: One row, with the settings that SQL needs.
        meta: {dagster: {asset_key: [settings]}}
      - name: rejected_rows
        description: One row per catalog row that no model scores, with the reason.
        meta: {dagster: {asset_key: [rejected_rows]}}
      - name: imported_scores
        description: One row per image for each model that was given as one score per image.
        meta: {dagster: {asset_key: [imported_scores]}}
      - name: scores
        description: The full matrix, one row per model, prompt, admitted image and topic.
        meta:
          external_location: "read_parquet('../../parquet/scores/*.parquet')"
          dagster: {asset_key: [scores]}
