models:
  - name: metric_own
    description: >
      One row per outcome that the models in HOME/models yield. One that cannot be placed stops the
      run, so that none is dropped in silence.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: "As the model gives it, else the model's name."}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: "As the model gives it, else the image's only label."}
      - {name: direction, description: '{{ doc("direction") }}'}
      - {name: wording, description: "The metric's name in prose."}
      - {name: caveat, description: What a model card must say beside it.}
      - {name: own_sql_digest, description: A hash of the SQL that it is made by.}
      - {name: value, description: '{{ doc("value") }}'}
      - {name: sample_weight, description: "The model's `weight`, as a share of its largest."}
