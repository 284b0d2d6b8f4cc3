models:
  - name: paper_accuracies
    description: The accuracies among those.
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &dimension {name: dimension, description: '{{ doc("dimension") }}'}
      - &level {name: level, description: '{{ doc("level") }}'}
      - &ci_low {name: ci_low, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, description: '{{ doc("ci_high") }}'}
      - &is_thin_evidence {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}
      - &households {name: households, description: '{{ doc("households") }}'}
      - &quartile {name: quartile, description: '{{ doc("quartile") }}'}
      - {name: top_k, description: "1 or 5: how many of the best-scoring topics may hold a label."}
      - &images {name: images, description: '{{ doc("images") }}'}
      - {name: correct, description: Images with a label among their top k topics.}
      - {name: accuracy, description: "Correct over images, from 0 to 1."}

  - name: paper_diversity
    description: >
      One row per model and quartile, and again per topic: the share of analogies that have an
      unlike topic.
    columns:
      - *model
      - *prompt
      - &topic {name: topic, description: Null for all topics together.}
      - *quartile
      - {name: neighbors, description: Analogies.}
      - {name: dissimilar, description: Those whose topic has an unlike name.}
      - {name: dissimilar_share, description: Dissimilar over neighbours.}
      - {name: countries, description: "Countries, which are the clusters here."}
      - *ci_low
      - *ci_high
      - *is_thin_evidence

  - name: paper_ends
    description: "The poor and the rich quartile, where they have rows."
    columns:
      - {name: level_id, description: A number for the level.}
      - *level

  - name: paper_estimates
    description: "The estimates that the paper's tables show, with the paper's names."
    columns:
      - *model
      - *prompt
      - &metric {name: metric, description: '{{ doc("metric") }}'}
      - *dimension
      - *level
      - {name: observations, description: '{{ doc("observations") }}'}
      - {name: estimate, description: '{{ doc("estimate") }}'}
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *topic
      - *households
      - {name: total, description: The sum of the values.}
      - *quartile

  - name: paper_gap_differences
    description: "One row per ordered pair of models or prompts: how the gap in recall changes."
    columns:
      - {name: baseline_model, description: The model compared against.}
      - {name: baseline_prompt, description: Its prompt.}
      - *model
      - *prompt
      - {name: baseline, description: "The baseline's figure."}
      - {name: candidate, description: "The figure of `model`."}
      - {name: difference, description: Candidate minus baseline.}
      - *ci_low
      - *ci_high
      - name: verdict
        description: >
          Of the candidate: better or worse where the interval leaves out zero, else cannot tell.
      - *is_thin_evidence

  - name: paper_gap_outcomes
    description: >
      One weighted row per model, prompt, metric and labelled pair of the poor and the rich.
    columns:
      - *model
      - *prompt
      - *metric
      - name: topic
        description: '{{ doc("own_topic") }}'
      - {name: outcome, description: "The pair's value."}
      - {name: weight, description: "1, or the pair's share of its image."}
      - {name: sample_weight, description: '{{ doc("sample_weight") }}'}
      - {name: household, description: '{{ doc("household") }}'}
      - {name: country, description: '{{ doc("country") }}'}
      - *quartile

  - name: paper_gaps
    description: "One row per model, prompt and metric, and again per topic: rich minus poor."
    columns:
      - *model
      - *prompt
      - *metric
      - *topic
      - {name: poor, description: "The poor quartile's figure."}
      - {name: rich, description: "The rich quartile's figure."}
      - &gap {name: gap, description: Rich minus poor.}
      - *ci_low
      - *ci_high
      - &poor_households {name: poor_households, description: Poor households behind the row.}
      - &rich_households {name: rich_households, description: Rich households behind the row.}
      - *is_thin_evidence
      - name: p_value
        description: "Two-sided, in agreement with the interval; null for thin evidence."

  - name: paper_held_equal
    description: >
      One row per model, prompt, metric and thing held equal: rich minus poor within it.
    columns:
      - *model
      - *prompt
      - *metric
      - {name: held_equal, description: "nothing (the raw gap), topic or country."}
      - {name: strata, description: Topics or countries that have both poor and rich images.}
      - *gap
      - *ci_low
      - *ci_high
      - *poor_households
      - *rich_households
      - *is_thin_evidence

  - name: paper_recalls
    description: The recalls among those.
    columns:
      - *model
      - *prompt
      - *dimension
      - *level
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *topic
      - *households
      - *quartile
      - {name: relevant, description: "Labelled (image, topic) pairs."}
      - {name: retrieved, description: "Pairs among their topic's top N."}
      - {name: forgotten, description: "Pairs outside their topic's top N."}
      - {name: recall, description: "Retrieved over relevant, from 0 to 1."}

  - name: paper_scores
    description: >
      One row per model, prompt and quartile, country, region or income range, with the distribution
      of its scores.
    columns:
      - *model
      - *prompt
      - *dimension
      - *level
      - {name: income_min, description: Lowest income in the group.}
      - {name: income_max, description: Highest income in the group.}
      - {name: score_stddev, description: Sample standard deviation of the image scores.}
      - name: share_below_threshold
        description: >
          Share of images that score under `score_threshold`. Its default suits only CLIP's scale.
      - *quartile
      - *images
      - *households
      - {name: mean_score, description: Mean of the image scores. Each model has its own scale.}
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - {name: score_p05, description: "5th percentile of the image scores."}
      - {name: score_p25, description: "25th percentile of the image scores."}
      - {name: median_score, description: Median image score.}
      - {name: score_p75, description: "75th percentile of the image scores."}
      - {name: score_p95, description: "95th percentile of the image scores."}
