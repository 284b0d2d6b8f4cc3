sources:
  - name: parquet
    meta:
      external_location: "read_parquet('../sources/{name}.parquet')"
    tables:
      - name: true_sizes
        description: One row per usable catalog row and class of a segmentation audit.
        meta: {dagster: {asset_key: [true_sizes]}}
        columns:
          - {name: catalog_row, data_type: bigint, description: As in `catalog`.}
          - &class {name: topic, data_type: varchar, description: The class.}
          - name: size
            data_type: double
            description: "Its area or volume in the true mask, which is 0 if it is absent."
      - name: mask_scores
        description: >
          One row per model, image, class and metric, from masks or from ready-made scores. A class
          that is in neither mask has no row, or a null value.
        meta: {dagster: {asset_key: [mask_scores]}}
        columns:
          - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - {name: image_id, data_type: varchar, description: As in `catalog`.}
          - *class
          - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
          - {name: value, data_type: double, description: '{{ doc("value") }}'}
