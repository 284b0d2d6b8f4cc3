models:
  - name: metric_verification
    description: >
      One row per model and pair of photos: whether a pair of two people was matched, or a pair of
      one person was not.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: value, description: '{{ doc("value") }}'}
