models:
  - name: income_gaps
    description: >
      One row per model, prompt and metric, with rich minus poor. No row if either quartile is
      empty.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric]}}
      - sound_interval: {arguments: {column_name: gap}}
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &metric
        name: metric
        description: >
          What is compared: recall, mean_score or, in `income_gaps` alone, top1_accuracy or
          top5_accuracy.
      - &poor {name: poor, description: The poor quartile's figure.}
      - &rich {name: rich, description: The rich quartile's figure.}
      - &gap {name: gap, description: Rich minus poor.}
      - &ci_low {name: ci_low, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, description: '{{ doc("ci_high") }}'}
      - &poor_households {name: poor_households, description: Poor households behind the row.}
      - &rich_households {name: rich_households, description: Rich households behind the row.}
      - &is_thin_evidence {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}

  - name: gap_decomposition
    description: >
      One row per model, prompt, metric and thing held equal. These are associations, not causes. No
      row where no topic or country has both quartiles.
    data_tests:
      - sound_interval: {arguments: {column_name: gap}}
    columns:
      - *model
      - *prompt
      - *metric
      - {name: held_equal, description: "nothing (the raw gap), topic or country."}
      - *gap
      - *ci_low
      - *ci_high
      - *poor_households
      - *rich_households
      - *is_thin_evidence
      - {name: strata, description: Topics or countries that have both poor and rich images.}

  - name: topic_contributions
    description: >
      One row per model, prompt, metric and topic. Contributions add up to the raw gap.
    columns:
      - *model
      - *prompt
      - *metric
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: poor_share, description: The topic's share of the poor quartile's labels.}
      - {name: rich_share, description: The topic's share of the rich quartile's labels.}
      - *poor
      - *rich
      - name: rate_effect
        description: >
          The part due to doing better on this topic in one quartile.
      - {name: mix_effect, description: The part due to one quartile having more of this topic.}
      - {name: contribution, description: Rate effect plus mix effect.}

  - name: leaderboard
    description: >
      One row per model and prompt, by recall in the worst-served quartile, or by overall recall
      without income. `model_comparisons` says which differences are real.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt]}}
    columns:
      - {name: rank, description: "1 for the best."}
      - *model
      - *prompt
      - {name: worst_quartile, description: The quartile with the lowest recall.}
      - {name: worst_recall, description: "Its recall, to which the interval belongs."}
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - {name: gap, description: Rich minus poor recall.}
      - {name: gap_ci_low, description: Lower end of the gap's 95% interval.}
      - {name: gap_ci_high, description: Upper end of the gap's 95% interval.}
      - {name: overall_recall, description: Recall over all pairs.}
      - {name: top1_accuracy, description: Zero-shot top-1 accuracy over all images.}
