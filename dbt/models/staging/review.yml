sources:
  - name: analysis
    meta:
      external_location: "read_parquet('../sources/tables/{name}.parquet')"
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
      - name: slice_candidates
        description: >
          One row per model with image vectors and cell of k-means at any size. No error of any
          model had a part in them.
        meta: {dagster: {asset_key: [computed, slice_candidates]}}
        columns:
          - *model
          - {name: candidate, data_type: integer, description: "Its number, from 1."}
          - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
          - name: clusters
            data_type: bigint
            description: Its clusters. Those that are mostly copies of each other count as one.
          - name: overlapping
            data_type: integer[]
            description: The candidates with which it shares half of the smaller one or more.
          - name: phrases
            data_type: varchar[]
            description: Those most particular to it; null for a model that reads no text.
      - name: slice_members
        description: "One row per model with candidates and image."
        meta: {dagster: {asset_key: [computed, slice_members]}}
        columns:
          - *model
          - *image_id
          - name: cluster_id
            data_type: bigint
            description: A number for its cluster. Clusters that are mostly copies share one.
          - {name: candidates, data_type: "integer[]", description: Its cell at each size.}
          - name: typicalities
            data_type: float[]
            description: Its cosine with the centre of each of those cells.
