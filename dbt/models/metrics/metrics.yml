# Every model in a folder named `metrics` yields observations, and is picked up automatically. Give
# each metric a row in seeds/metrics.csv, and it gets intervals, disparities, comparisons, a gate and a
# report.
models:
  - name: metric_choice
    description: >
      Outcomes of `choice`: one row per model, prompt and question. A model with vectors takes its
      best option, and ties share.
    config: {contract: {enforced: true}, meta: {is_published: false, empty_without: [questions]}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &topic {name: topic, data_type: varchar, description: '{{ doc("own_topic") }}'}
      - &unit_id {name: unit_id, data_type: varchar, description: '{{ doc("unit_id") }}'}
      - &metric {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - &value
        name: value
        data_type: double
        description: The outcome; null where no model could fail.

  - name: metric_decision
    description: >
      Outcomes of `selection_rate`, `true_positive_rate` and `false_positive_rate`: whether the
      model said yes to a label. One row per model, prompt, metric, image and label.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: value, description: '{{ doc("value") }}'}

  - name: metric_precision
    description: "Outcomes of `precision`: one row per yes, with whether it was right."
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: value, description: '{{ doc("value") }}'}
      - {name: weight, description: '{{ doc("weight") }}'}

  - name: metric_f1
    description: "Observations of `f1`: one row per decision that is not a true negative."
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: score, description: 1 where the label was selected.}

  - name: metric_ranking
    description: >
      Observations of `auroc` and `average_precision`: one row per model, prompt, metric, image and
      label, with the score and the truth.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: score, description: A cosine, a probability or another score.}

  - name: metric_calibration
    description: >
      Outcomes of `brier` and `calibration_bias`: one row per model that gives probabilities, metric,
      image and label, with the probability's squared and signed error.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: value, description: '{{ doc("value") }}'}

  - name: metric_imported
    description: "Outcomes of the user's own metrics, as imported."
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

  - name: metric_mean_per_class_recall
    description: >
      Outcomes of `mean_per_class_recall`: top 1 for each image with one label. Its aggregation is
      `mean_over_topics`, so each topic weighs the same in a level.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

  - name: metric_no_answer
    description: >
      Outcomes of `no_answer`: one row per model, prompt and evaluated image. There are none unless
      some model is generative, or has no answer for some image.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

  - name: metric_recall
    description: >
      Outcomes of `recall`: one row per model, prompt and labelled pair, with its share of a place
      in the topic's top N.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

  - name: metric_score
    description: >
      Outcomes of `score`: one row per model, prompt and labelled pair. An imported score of an
      image with several labels has one row, with no topic.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

  - name: metric_open_top_k
    description: >
      Outcomes of `open_top1` and `open_top5`: one row per model with classes of its own, metric and
      image, with the chance that a class of one of its labels is among the model's first k.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

  - name: metric_top_k
    description: >
      Outcomes of `top1` and `top5`: one row per model, prompt, metric and image, with the chance
      that one of its labels is among the first k topics once ties are drawn by lot.
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - *topic
      - *value

unit_tests:
  - name: two_labels_among_five_tied_topics
    model: metric_top_k
    given:
      - input: ref('int_topics')
        format: sql
        rows: select unnest(range(8))::varchar as topic
      - {input: ref('int_own_topics'), format: sql, rows: "select 'a' as image_id, null as topic"}
      - {input: ref('int_given_labels'), rows: []}
      - input: ref('int_label_ranks')
        rows: [{image_id: a, label_rank: 4, tied_topics: 5, tied_labels: 2}]
    expect:
      # Two places are left, and both miss the labels with a chance of 3/5 times 2/4.
      rows: [{metric: top1, value: 0}, {metric: top5, value: 0.7}]
