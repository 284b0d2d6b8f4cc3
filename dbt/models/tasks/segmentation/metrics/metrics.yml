models:
  - name: metric_segmentation
    description: >
      One row per model, image, class and metric: the Dice score, IoU, HD95 or surface Dice of a
      class that is in the true or the predicted mask.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: The class.}
      - {name: value, description: '{{ doc("value") }}'}
