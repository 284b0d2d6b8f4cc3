models:
  - name: regression_predictions
    description: One row per model of a regression audit, and image that it has an answer for.
    data_tests:
      - one_row_per: {arguments: {keys: [model, image_id]}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: truth, data_type: double, description: The true value.}
      - {name: predicted, data_type: double, description: The predicted value.}
      - {name: topic, data_type: varchar, description: '{{ doc("truth_range") }}'}

  - name: standardized_errors
    description: >
      One row per model, level, and `mae` or `bias`: what the figure would be if the level had the
      whole dataset's true values. It has no interval; `held_equal_gaps` tests the gap that is left.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, dimension, level]}}
    columns:
      - *model
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - {name: estimate, data_type: double, description: As in `estimates`.}
      - name: standardized
        data_type: double
        description: >
          The average of the level's figures in the ranges of the truth, weighted by each range's
          share of all the model's images. Null if the level has no image in some range.
      - {name: is_thin_evidence, data_type: boolean, description: As in `estimates`.}
