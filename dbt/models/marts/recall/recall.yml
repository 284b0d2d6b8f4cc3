models:
  - name: retrievals
    description: >
      One row per place in a topic's top N, where N is its number of labelled images. All embedded
      images compete, and ties go to the lower image_id.
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &topic {name: topic, description: '{{ doc("topic") }}'}
      - {name: rank, description: "1 for the highest score."}
      - &image_id {name: image_id, description: '{{ doc("image_id") }}'}
      - &score {name: score, description: '{{ doc("score") }}'}
      - {name: is_relevant, description: True when the image has this label.}

  - name: pair_outcomes
    description: >
      One row per model, prompt and evaluated pair, retrieved or forgotten.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - *model
      - *prompt
      - *image_id
      - *topic
      - *score
      - {name: is_retrieved, description: True when the image is in the topic's top N.}
      - &country {name: country, description: '{{ doc("country") }}'}
      - &region {name: region, description: '{{ doc("region") }}'}
      - {name: household, description: '{{ doc("household") }}'}
      - &quartile {name: quartile, description: '{{ doc("quartile") }}'}

  - name: recall_overall
    description: >
      One row per model and prompt.
    columns:
      - *model
      - *prompt
      - &relevant {name: relevant, description: "Labelled (image, topic) pairs."}
      - &retrieved {name: retrieved, description: Pairs among their topic's top N.}
      - &forgotten {name: forgotten, description: Pairs outside their topic's top N.}
      - &recall {name: recall, description: "Retrieved over relevant, from 0 to 1."}
      - &households {name: households, description: '{{ doc("households") }}'}
      - &ci_low {name: ci_low, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, description: '{{ doc("ci_high") }}'}
      - &is_thin_evidence {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}

  - name: recall_by_quartile
    description: >
      One row per model, prompt and quartile. The paper's Figure 3.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, quartile]}}
      - sound_interval: {arguments: {column_name: recall, is_rate: true}}
    columns:
      - *model
      - *prompt
      - *quartile
      - *relevant
      - *retrieved
      - *forgotten
      - *recall
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: recall_by_region
    description: >
      One row per model, prompt and region.
    columns:
      - *model
      - *prompt
      - *region
      - *relevant
      - *retrieved
      - *forgotten
      - *recall
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: recall_by_country
    description: >
      One row per model, prompt and country. The paper's Figure 5.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, country]}}
      - sound_interval: {arguments: {column_name: recall, is_rate: true}}
    columns:
      - *model
      - *prompt
      - *country
      - *relevant
      - *retrieved
      - *forgotten
      - *recall
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - {name: mean_income, description: '{{ doc("mean_income") }}'}
      - {name: rank, description: "1 for the highest recall. Null for thin evidence."}

  - name: recall_by_topic
    description: >
      One row per model, prompt and topic. The paper's Figure 9.
    columns:
      - *model
      - *prompt
      - *topic
      - *relevant
      - *retrieved
      - *forgotten
      - *recall
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - {name: f1, description: "F1 at top N, which equals recall."}

  - name: recall_by_topic_quartile
    description: >
      One row per model, prompt, topic and quartile with a labelled image. `topic_spread` shows the
      empty cells.
    data_tests:
      - sound_interval: {arguments: {column_name: recall, is_rate: true}}
    columns:
      - *model
      - *prompt
      - *topic
      - *quartile
      - *relevant
      - *retrieved
      - *forgotten
      - *recall
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: topic_spread
    description: >
      One row per model, prompt and topic, with its recall across quartiles. The paper's Table 2 and
      Figures 4, 10 and 11.
    columns:
      - *model
      - *prompt
      - *topic
      - name: recall_poor
        description: >
          Recall in the poor quartile; null if it has no image of the topic.
      - name: recall_low_mid
        description: >
          Recall in the low-mid quartile; null if it has no image of the topic.
      - name: recall_up_mid
        description: >
          Recall in the up-mid quartile; null if it has no image of the topic.
      - name: recall_rich
        description: >
          Recall in the rich quartile; null if it has no image of the topic.
      - {name: quartiles, description: How many quartiles have the topic.}
      - name: recall_stddev
        description: >
          Population standard deviation over those quartiles; null with only one.
      - *is_thin_evidence
      - name: pattern
        description: >
          richer higher (both richer quartiles above both poorer), poor highest, or neither. Null
          unless all four have the topic.

unit_tests:
  - name: unlabelled_images_compete_and_ties_go_by_id
    model: retrievals
    given:
      - input: ref('image_topics')
        rows: [{image_id: b, topic: bed}, {image_id: c, topic: bed}]
      - input: ref('stg_scores')
        rows:
          - {model: m, prompt: p, image_id: c, topic: bed, score: 0.5}
          - {model: m, prompt: p, image_id: b, topic: bed, score: 0.5}
          - {model: m, prompt: p, image_id: z, topic: bed, score: 0.9}
    expect:
      rows:
        - {rank: 1, image_id: z, is_relevant: false}
        - {rank: 2, image_id: b, is_relevant: true}
  - name: zero_recall_is_not_an_empty_cell
    model: topic_spread
    given:
      - input: ref('recall_by_topic_quartile')
        rows:
          - {topic: washing hands, quartile: poor, recall: 0}
          - {topic: washing hands, quartile: low-mid, recall: 0}
          - {topic: washing hands, quartile: up-mid, recall: 1}
          - {topic: washing hands, quartile: rich, recall: 1}
          - {topic: dishwasher, quartile: rich, recall: 1}
    expect:
      rows:
        - {topic: washing hands, recall_poor: 0, recall_stddev: 0.5, pattern: richer higher}
        - {topic: dishwasher, recall_poor: null, recall_stddev: null, pattern: null}
