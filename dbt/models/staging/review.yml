sources:
  - name: analysis
    meta:
      external_location: "read_parquet('../../parquet/tables/{name}.parquet')"
    tables:
      - name: doubted_labels
        description: >
          One row per model and image whose labels both the model's scores and the image's
          neighbours speak against.
        meta: {dagster: {asset_key: [computed, doubted_labels]}}
        columns:
          - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
          - {name: suggested, data_type: varchar, description: The topic that they favour.}
          - {name: doubt, data_type: double, description: '{{ doc("doubt") }}'}
          - {name: suggested_share, data_type: double, description: '{{ doc("suggested_share") }}'}
          - {name: label_share, data_type: double, description: '{{ doc("label_share") }}'}
      - name: near_duplicates
        description: One row per model and pair of images whose vectors are all but the same.
        meta: {dagster: {asset_key: [computed, near_duplicates]}}
        columns:
          - *model
          - *image_id
          - {name: other_image_id, data_type: varchar, description: The other image.}
          - {name: similarity, data_type: double, description: Cosine of the two.}
          - {name: threshold, data_type: double, description: '{{ doc("duplicate_threshold") }}'}
      - name: remedy_outcomes
        description: >
          One row per model, remedy and image, from a fit that saw neither the image's cluster nor
          its copies. The remedy `none` is the model as it stands.
        meta: {dagster: {asset_key: [computed, remedy_outcomes]}}
        columns:
          - *model
          - &remedy {name: remedy, data_type: varchar, description: '{{ doc("remedy") }}'}
          - *image_id
          - name: cluster_id
            data_type: bigint
            description: A number for its cluster. Clusters that are mostly copies share one.
          - {name: topic, data_type: varchar, description: Its label; null where it has several.}
          - name: hit
            data_type: double
            description: "1 where the best topic is a label, or a share of a tie."
          - name: beyond_chance
            data_type: double
            description: >
              Its part in the covariance of guesses and labels. The mean is the accuracy, less that
              of the same guesses dealt out at random.
          - name: beyond_level_chance
            data_type: double
            description: The same within its level of the lead dimension.
      - name: remedy_fits
        description: "One row per model and remedy, with `none`, as fitted on all images."
        meta: {dagster: {asset_key: [computed, remedy_fits]}}
        columns:
          - *model
          - *remedy
          - name: is_unchanged
            data_type: boolean
            description: True where every fold kept the model as it stands.
          - {name: fitted_prompt, data_type: varchar, description: '{{ doc("fitted_prompt") }}'}
          - {name: file, data_type: varchar, description: '{{ doc("remedy_file") }}'}
