models:
  - name: alignment_scores
    description: >
      One row per model, prompt and evaluated pair. A model given as one score per image has that
      score on each of the image's topics: see `is_own_score`.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - &topic {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - &score {name: score, data_type: double, description: '{{ doc("score") }}'}
      - &is_own_score
        name: is_own_score
        data_type: boolean
        description: >
          False for an imported score of an image with several labels, which is no one topic's own.

  - name: household_scores
    description: "One row per model, prompt and household."
    columns:
      - *model
      - *prompt
      - &household {name: household, data_type: varchar, description: '{{ doc("household") }}'}
      - &income {name: income, data_type: double, description: '{{ doc("income") }}'}
      - &images {name: images, data_type: bigint, description: '{{ doc("images") }}'}
      - &mean_score
        name: mean_score
        data_type: double
        description: Mean of the image scores. Each model has its own scale.

  - name: image_scores
    description: "One row per model, prompt and evaluated image."
    columns:
      - *model
      - *prompt
      - *image_id
      - name: score
        data_type: double
        description: "Mean score over the image's evaluated topics."
      - &country {name: country, data_type: varchar, description: '{{ doc("country") }}'}
      - &region {name: region, data_type: varchar, description: '{{ doc("region") }}'}
      - *household
      - *income
      - &quartile
        name: quartile
        data_type: "enum('poor', 'low-mid', 'up-mid', 'rich')"
        description: '{{ doc("quartile") }}'
      - &range_up_to {name: range_up_to, data_type: double, description: '{{ doc("range_up_to") }}'}
      - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}

  - name: income_correlation
    description: >
      One row per model, prompt and unit (image or household): Spearman's rho of score with income.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, unit]}}
    columns:
      - *model
      - *prompt
      - {name: unit, data_type: varchar, description: "What is correlated: image or household."}
      - name: rho
        data_type: double
        description: "Spearman's rho; null where incomes or scores do not vary."
      - &ci_low {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: observations, data_type: bigint, description: Images or households.}
      - &households {name: households, data_type: bigint, description: '{{ doc("households") }}'}
      - &is_thin_evidence
        name: is_thin_evidence
        data_type: boolean
        description: '{{ doc("is_thin_evidence") }}'

  - name: score_by_country
    description: "One row per model, prompt and country."
    columns:
      - *model
      - *prompt
      - *country
      - &income_min {name: income_min, data_type: double, description: Lowest income in the group.}
      - &income_max {name: income_max, data_type: double, description: Highest income in the group.}
      - *images
      - *households
      - *mean_score
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - &median_score {name: median_score, data_type: double, description: Median image score.}
      - &score_stddev
        name: score_stddev
        data_type: double
        description: Sample standard deviation of the image scores.
      - &score_p05
        name: score_p05
        data_type: double
        description: "5th percentile of the image scores."
      - &score_p25
        name: score_p25
        data_type: double
        description: "25th percentile of the image scores."
      - &score_p75
        name: score_p75
        data_type: double
        description: "75th percentile of the image scores."
      - &score_p95
        name: score_p95
        data_type: double
        description: "95th percentile of the image scores."
      - &share_below_threshold
        name: share_below_threshold
        data_type: double
        description: >
          Share of images that score under `score_threshold`. Its default suits only CLIP's scale.

  - name: score_by_quartile
    description: "One row per model, prompt and quartile. The paper's Table 1."
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, quartile]}}
    columns:
      - *model
      - *prompt
      - *quartile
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

  - name: score_by_range
    description: "One row per model, prompt and geometric income range. The paper's Figure 1."
    columns:
      - *model
      - *prompt
      - name: range_above
        data_type: double
        description: "Lower end of the range, not included unless it is 0."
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

  - name: score_by_region
    description: "One row per model, prompt and region."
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

  - name: subjective_scores
    description: >
      One row per model, prompt, image and subjective label. Shown in Figure 8; part of no metric.
    columns:
      - *model
      - *prompt
      - *image_id
      - *topic
      - *score
      - *country
      - *income
      - *quartile
      - *is_own_score
