models:
  - name: label_ranks
    description: >
      One row per model, prompt and evaluated image, ranking the audit's topics for it.
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: image_id, description: '{{ doc("image_id") }}'}
      - name: label_rank
        description: >
          Rank of the image's best label among all evaluated topics. Ties go by name.
      - &country {name: country, description: '{{ doc("country") }}'}
      - &region {name: region, description: '{{ doc("region") }}'}
      - {name: household, description: '{{ doc("household") }}'}
      - &quartile {name: quartile, description: '{{ doc("quartile") }}'}

  - name: accuracy_overall
    description: >
      One row per model, prompt and k.
    columns:
      - *model
      - *prompt
      - &top_k
        name: top_k
        description: >
          1 or 5: how many of the best-scoring topics may hold a label.
      - &images {name: images, description: '{{ doc("images") }}'}
      - &correct {name: correct, description: Images with a label among their top k topics.}
      - &accuracy {name: accuracy, description: "Correct over images, from 0 to 1."}
      - &households {name: households, description: '{{ doc("households") }}'}
      - &ci_low {name: ci_low, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, description: '{{ doc("ci_high") }}'}
      - &is_thin_evidence {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}

  - name: accuracy_by_quartile
    description: >
      One row per model, prompt, k and quartile. Unlike in recall, groups do not compete for places.
    data_tests:
      - sound_interval: {arguments: {column_name: accuracy, is_rate: true}}
    columns:
      - *model
      - *prompt
      - *top_k
      - *quartile
      - *images
      - *correct
      - *accuracy
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: accuracy_by_country
    description: >
      One row per model, prompt, k and country. Unlike in recall, groups do not compete for places.
    columns:
      - *model
      - *prompt
      - *top_k
      - *country
      - *images
      - *correct
      - *accuracy
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: accuracy_by_region
    description: >
      One row per model, prompt, k and region. Unlike in recall, groups do not compete for places.
    columns:
      - *model
      - *prompt
      - *top_k
      - *region
      - *images
      - *correct
      - *accuracy
      - *households
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: accuracy_extremes
    description: >
      One row per model, prompt, k and way of grouping, with the worst and best group. Thin groups
      count only where all are thin. Extremes are picked after the fact, so `largest_gap` runs high
      and has no interval: test with `income_gaps`.
    columns:
      - *model
      - *prompt
      - *top_k
      - {name: grouped_by, description: "quartile, country or region."}
      - {name: worst_group, description: The group with the lowest accuracy.}
      - {name: worst_accuracy, description: "Its accuracy, to which the interval belongs."}
      - *ci_low
      - *ci_high
      - {name: best_group, description: The group with the highest accuracy.}
      - {name: best_accuracy, description: Its accuracy.}
      - {name: largest_gap, description: Best minus worst.}
      - *is_thin_evidence

unit_tests:
  - name: any_label_counts_and_subjective_topics_do_not_compete
    model: label_ranks
    given:
      - {input: ref('images'), rows: [{image_id: a}]}
      - {input: ref('image_topics'), rows: [{topic: bed}, {topic: rug}, {topic: sofa}]}
      - input: ref('alignment_scores')
        rows:
          - &bed {model: m, prompt: p, image_id: a, topic: bed, score: 0.1}
          - &rug {model: m, prompt: p, image_id: a, topic: rug, score: 0.3}
      - input: ref('stg_scores')
        rows:
          - *bed
          - *rug
          - {model: m, prompt: p, image_id: a, topic: sofa, score: 0.4}
          - {model: m, prompt: p, image_id: a, topic: idols, score: 0.9}
    expect:
      rows: [{image_id: a, label_rank: 2}]
