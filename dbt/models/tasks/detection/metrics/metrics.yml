models:
  - name: metric_detection
    description: >
      Outcomes of `detection_rate` and `average_recall`: one row per detector, metric and object.
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &metric {name: metric, description: '{{ doc("metric") }}'}
      - &unit_id {name: unit_id, description: '{{ doc("unit_id") }}'}
      - &topic {name: topic, description: '{{ doc("own_topic") }}'}
      - &value {name: value, description: The outcome; null where no model could fail.}
      - {name: truth, description: '{{ doc("truth") }}'}

  - name: metric_coco_ap
    description: >
      Observations of `ap` and `ap50`: one row per detector, metric, photo and category, with its
      number of objects as the `truth`, and its `detections`.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: detections, description: '{{ doc("detections") }}'}

  - name: metric_false_detections
    description: "Outcomes of `false_detections`: one row per detector and photo."
    data_tests:
      - one_row_per: {arguments: {keys: [model, unit_id]}}
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *value
