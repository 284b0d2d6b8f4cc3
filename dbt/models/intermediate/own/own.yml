models:
  - name: int_built_in_outcomes
    description: >
      `outcomes` without those of the metrics in HOME/models, which read this under that name.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, image_id, topic]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: topic, description: "The topic whose own value it is, if any."}
      - {name: value, description: '{{ doc("value") }}'}
