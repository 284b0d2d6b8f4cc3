models:
  - name: true_values
    description: One row per evaluated image of a regression audit, with the range of its true value.
    config:
      contract: {enforced: true}
      meta: {is_published: true, needs: the task regression, empty_without: [true_numbers]}
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: truth, data_type: double, description: The true value.}
      - {name: topic, data_type: varchar, description: '{{ doc("truth_range") }}'}
      - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
