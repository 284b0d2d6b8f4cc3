models:
  - name: int_open_answer_leads
    description: >
      The metric that leads unless the user names one, for `int_metric_roles`. It is `contains` if,
      for some model, over a tenth of the answers that contain a reference have further words, and
      otherwise `exact_match`. One row in an audit of open answers, and none in any other.
    columns:
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: model, description: The model with the largest `longer_share`.}
      - name: longer_share
        description: Of its answers that contain a reference, the share that do not equal one.
