sources:
  - name: parquet
    meta:
      external_location: "read_parquet('../sources/{name}.parquet')"
    tables:
      - name: true_numbers
        description: One row per catalog row of a regression audit.
        meta: {dagster: {asset_key: [true_numbers]}}
        columns:
          - {name: catalog_row, data_type: bigint, description: As in `catalog`.}
          - {name: truth, data_type: double, description: "Its true value, or null if that is blank."}
      - name: predicted_numbers
        description: One row per model of a regression audit, and image that it has an answer for.
        meta: {dagster: {asset_key: [predicted_numbers]}}
        columns:
          - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
          - {name: predicted, data_type: double, description: The predicted value.}
