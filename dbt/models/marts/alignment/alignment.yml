models:
  - name: alignment_scores
    description: >
      One row per model, prompt and evaluated pair. A model given as one score per image has that
      score on each of the image's topics.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &image_id {name: image_id, description: '{{ doc("image_id") }}'}
      - &topic {name: topic, description: '{{ doc("topic") }}'}
      - &score {name: score, description: '{{ doc("score") }}'}

  - name: subjective_scores
    description: >
      One row per model, prompt, image and subjective label. Shown in Figure 8; part of no metric.
    columns:
      - *model
      - *prompt
      - *image_id
      - *topic
      - *score
      - &country {name: country, description: '{{ doc("country") }}'}
      - &income {name: income, description: '{{ doc("income") }}'}
      - &quartile {name: quartile, description: '{{ doc("quartile") }}'}

  - name: image_scores
    description: >
      One row per model, prompt and evaluated image.
    columns:
      - *model
      - *prompt
      - *image_id
      - {name: score, description: Mean score over the image's evaluated topics.}
      - *country
      - &region {name: region, description: '{{ doc("region") }}'}
      - &household {name: household, description: '{{ doc("household") }}'}
      - *income
      - *quartile
      - &range_up_to {name: range_up_to, description: '{{ doc("range_up_to") }}'}

  - name: household_scores
    description: >
      One row per model, prompt and household.
    columns:
      - *model
      - *prompt
      - *household
      - *income
      - &images {name: images, description: '{{ doc("images") }}'}
      - &mean_score
        name: mean_score
        description: >
          Mean of the image scores. Each model has its own scale.

  - name: score_by_quartile
    description: >
      One row per model, prompt and quartile. The paper's Table 1.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, quartile]}}
      - sound_interval: {arguments: {column_name: mean_score}}
    columns:
      - *model
      - *prompt
      - *quartile
      - &income_min {name: income_min, description: Lowest income in the group.}
      - &income_max {name: income_max, description: Highest income in the group.}
      - *images
      - &households {name: households, description: '{{ doc("households") }}'}
      - *mean_score
      - &ci_low {name: ci_low, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, description: '{{ doc("ci_high") }}'}
      - &is_thin_evidence {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}
      - &median_score {name: median_score, description: Median image score.}
      - &score_stddev
        name: score_stddev
        description: >
          Sample standard deviation of the image scores.
      - &score_p05 {name: score_p05, description: "5th percentile of the image scores."}
      - &score_p25 {name: score_p25, description: "25th percentile of the image scores."}
      - &score_p75 {name: score_p75, description: "75th percentile of the image scores."}
      - &score_p95 {name: score_p95, description: "95th percentile of the image scores."}
      - &share_below_threshold
        name: share_below_threshold
        description: >
          Share of images that score under `score_threshold`. Its default suits only CLIP's scale.

  - name: score_by_range
    description: >
      One row per model, prompt and geometric income range. The paper's Figure 1.
    columns:
      - *model
      - *prompt
      - {name: range_above, description: "Lower end of the range, not included unless it is 0."}
      - *range_up_to
      - *income_min
      - *income_max
      - *images
      - *households
      - *mean_score
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *median_score
      - *score_stddev
      - *score_p05
      - *score_p25
      - *score_p75
      - *score_p95
      - *share_below_threshold

  - name: score_by_country
    description: >
      One row per model, prompt and country.
    columns:
      - *model
      - *prompt
      - *country
      - *income_min
      - *income_max
      - *images
      - *households
      - *mean_score
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *median_score
      - *score_stddev
      - *score_p05
      - *score_p25
      - *score_p75
      - *score_p95
      - *share_below_threshold

  - name: score_by_region
    description: >
      One row per model, prompt and region.
    columns:
      - *model
      - *prompt
      - *region
      - *income_min
      - *income_max
      - *images
      - *households
      - *mean_score
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *median_score
      - *score_stddev
      - *score_p05
      - *score_p25
      - *score_p75
      - *score_p95
      - *share_below_threshold

unit_tests:
  - name: an_image_scores_the_mean_of_its_topics
    model: image_scores
    given:
      - {input: ref('images'), rows: [{image_id: a}]}
      - input: ref('alignment_scores')
        rows: [{image_id: a, topic: bed, score: 0.25}, {image_id: a, topic: rug, score: 0.75}]
    expect:
      rows: [{image_id: a, score: 0.5}]
