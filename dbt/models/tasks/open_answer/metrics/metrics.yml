models:
  - name: metric_open_answer
    description: >
      Two rows per model and open question: whether the answer equals a reference, and whether it
      contains one.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: value, description: '{{ doc("value") }}'}
