models:
  - name: metric_regression
    description: One row per model, image and metric, with the error of the predicted number.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: '{{ doc("truth_range") }}'}
      - {name: value, description: '{{ doc("value") }}'}
