models:
  - name: int_best_topics
    description: >
      One row per model that scores every topic, prompt and image, with the topic that scores
      highest.
    config: {contract: {enforced: true}, meta: {empty_without: [scores or probabilities]}}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id]}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - &predicted
        name: predicted
        data_type: varchar
        description: "The label that the model gave; null where it gave none, or topics tie."
      - name: best_score
        data_type: double
        description: The highest score over the evaluated topics.

  - name: int_given_labels
    description: >
      One row per evaluated image for each model that names a label, in a file or in an answer.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id]}}
    columns:
      - *model
      - *prompt
      - *image_id
      - name: topic
        description: '{{ doc("own_topic") }}'
      - *predicted
      - name: is_correct
        description: "True when that is one of the image's labels; null for a tie."
      - {name: answer, description: "A generative model's own words."}
      - {name: is_among_all_topics, description: True when the model could have given any topic.}
      - {name: is_among_options, description: "True when it chose among the question's options."}
      - {name: is_among_classes, description: True when it chose among classes of its own.}

  - name: int_label_ranks
    description: >
      One row per model, prompt and evaluated image, with its best label's rank among the topics.
    config: {contract: {enforced: true}, meta: {empty_without: [scores or probabilities]}}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - name: label_rank
        data_type: bigint
        description: 1 plus the number of topics that score above the image's best label.
      - name: tied_topics
        data_type: bigint
        description: "Topics with the very score of that label, itself among them."
      - name: tied_labels
        data_type: bigint
        description: How many of those are the image's labels.

  - name: int_label_scores
    description: "One row per model, prompt, admitted image and label, subjective ones included."
    config: {contract: {enforced: true}, meta: {empty_without: [scores or imported_scores]}}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - &topic {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - &score {name: score, data_type: double, description: '{{ doc("score") }}'}
      - name: is_subjective
        data_type: boolean
        description: True for a topic that no photo could show.
      - name: is_own_score
        data_type: boolean
        description: "False for an imported score of an image with several labels, which is no one topic's own."

  - name: int_metric_values
    description: >
      All that the models in models/metrics yield, also where no model could fail.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, unit_id, topic]}}
    columns:
      - *model
      - *prompt
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: topic, description: '{{ doc("own_topic") }}'}
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: score, description: '{{ doc("observed_score") }}'}
      - {name: value, description: The outcome; null where no model could fail.}
      - {name: weight, description: '{{ doc("weight") }}'}
      - {name: detections, description: '{{ doc("detections") }}'}
      - {name: sample_weight, description: "The metric's own sampling weight, if it has one."}

  - name: int_retrievals
    description: >
      One row per model, prompt, topic and image that has a place, or a share of one, in the topic's
      top N.
    config: {contract: {enforced: true}, meta: {empty_without: [scores]}}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, topic, image_id]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - name: rank
        data_type: bigint
        description: 1 for the highest score. Tied images have one rank.
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: score, data_type: double, description: '{{ doc("score") }}'}
      - name: share
        data_type: double
        description: "1, or less where images tie for the last places."
      - name: is_contested
        data_type: boolean
        description: True when the topic has fewer places than there are images.

  - name: int_topic_scores
    description: >
      One row per model, prompt, image and evaluated topic: an encoder's cosine, or a probability.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: score, description: A cosine, a probability or another score.}
      - {name: is_probability, description: False for a score that only ranks.}

  - name: int_option_scores
    description: >
      One row per generative model, evaluated image and topic, for the models whose every answer
      has a probability for every topic. They are judged by label; the answer stays the prediction.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: is_probability, description: False for a score that only ranks.}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: score, description: A cosine, a probability or another score.}

  - name: int_complements
    description: >
      One row per image for each model that scores one of two exclusive classes: the other's score.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: score, description: A cosine, a probability or another score.}
      - {name: is_probability, description: False for a score that only ranks.}

  - name: int_rival_scores
    description: >
      One row per model, prompt, image and topic, where topics compete to be the prediction.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - name: score
        description: "A cosine, a probability or another score; 1 or 0 where a threshold decides."

  - name: int_judged_scores
    description: >
      One row per model, prompt, evaluated image and topic that is put to it as a yes-or-no
      question, with the score and the truth. An unknown label has no row.
    config:
      contract: {enforced: true}
      meta: {empty_without: [scores or probabilities or answers.probabilities]}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - {name: score, data_type: double, description: A cosine}
      - {name: is_probability, data_type: boolean, description: False for a score that only ranks.}
      - {name: truth, data_type: double, description: '{{ doc("truth") }}'}
      - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}

  - name: int_operating_points
    description: >
      One row per model, prompt, topic and distinct score: the whole dataset's ROC curve.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, topic, threshold]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: threshold, description: A score at or above it is a yes.}
      - {name: true_positive_rate, description: The share of the positives that are selected.}
      - {name: false_positive_rate, description: The share of the negatives that are selected.}

  - name: int_thresholds
    description: >
      The rows of `thresholds`.
    config:
      contract: {enforced: true}
      meta: {empty_without: [scores or probabilities or answers.probabilities]}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, topic]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - {name: threshold, data_type: double, description: A score at or above it is a yes.}
      - name: target_metric
        data_type: varchar
        description: The rate for which it was set; else null.
      - {name: target, data_type: double, description: The value that this rate was to reach.}
      - name: is_distance
        data_type: boolean
        description: True where scores are negated distances.

  - name: int_decisions
    description: >
      One row per model, prompt, image and topic that the model says yes or no to, at its threshold
      or by its prediction. `selected` is 1 for a yes, and a share where topics tie.
    config:
      contract: {enforced: true}
      meta: {empty_without: [settings.positive or scores or probabilities or answers.probabilities]}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - {name: truth, data_type: double, description: '{{ doc("truth") }}'}
      - name: selected
        data_type: double
        description: "1 for a yes, 0 for a no, and a share for a tie."
      - {name: is_answered, data_type: boolean, description: False where the model named no label.}

  - name: int_curve_steps
    description: >
      One row per model, prompt, topic and step of its curves, with the threshold there. Step 0 is
      the model's own.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, topic, step]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: step, description: "From 1 along the curve, 0 at the model's own, and below for rare errors."}
      - {name: threshold, description: A score at or above it is a yes.}

  - name: int_curve_counts
    description: >
      One row per model, prompt, topic, level and step: the images at or above its threshold, their
      positives, and the sum of their probabilities. All but `images` are sums of sampling weights.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, topic, level_id, step]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: level_id, description: A number for the level.}
      - {name: all_positives, description: The level's images with the label.}
      - {name: all_negatives, description: Those without it.}
      - {name: threshold, description: A score at or above it is a yes.}
      - {name: images, description: Those at or above the threshold.}
      - {name: positives, description: Those of them with the label.}
      - {name: negatives, description: Those of them without it.}
      - {name: expected, description: The sum of their probabilities.}
      - {name: step, description: "From 1 along the curve, 0 at the model's own, and below for rare errors."}

unit_tests:
  - name: unlabelled_images_compete_and_ties_share_the_last_place
    model: int_retrievals
    given:
      - input: ref('stg_settings')
        rows: [{is_multi_label: false}]
      - input: ref('int_label_scores')
        rows:
          - {model: m, prompt: p, image_id: b, topic: bed, is_subjective: false}
          - {model: m, prompt: p, image_id: c, topic: bed, is_subjective: false}
          - {model: other, prompt: p, image_id: d, topic: bed, is_subjective: false}
      - input: ref('stg_scores')
        rows:
          - {model: m, prompt: p, image_id: c, topic: bed, score: 0.5}
          - {model: m, prompt: p, image_id: b, topic: bed, score: 0.5}
          - {model: m, prompt: p, image_id: z, topic: bed, score: 0.9}
    expect:
      rows:
        - {rank: 1, image_id: z, share: 1}
        - {rank: 2, image_id: b, share: 0.5}
        - {rank: 2, image_id: c, share: 0.5}
  - name: any_label_counts
    model: int_label_ranks
    given:
      - input: ref('image_topics')
        rows: [{image_id: a, topic: bed}, {image_id: a, topic: rug}]
      - input: ref('int_rival_scores')
        rows:
          - {model: m, prompt: p, image_id: a, topic: bed, score: 0.1}
          - {model: m, prompt: p, image_id: a, topic: rug, score: 0.3}
          - {model: m, prompt: p, image_id: a, topic: sofa, score: 0.4}
    expect:
      rows: [{image_id: a, label_rank: 2, tied_topics: 1}]
