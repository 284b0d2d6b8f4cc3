# Steps that the tables beside them share. They read other marts, and are not published.
models:
  - name: examined_gaps
    description: >
      One row per model, prompt and dimension: the contrast in the lead metric whose causes are sought.
    columns:
      - &gap_id {name: gap_id, description: A number for the gap.}
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: dimension, description: '{{ doc("dimension") }}'}
      - {name: worst_level, description: The level that falls short.}
      - {name: best_level, description: "`(rest)`, or the reference."}
      - {name: gap, description: How far it falls short.}
      - {name: is_worse, description: True when the contrast's verdict is `worse`.}
      - {name: is_rate, description: "True when values run from 0 to 1, as shares do."}
      - name: is_mean_over_topics
        description: True where each topic has its own outcomes, and the figure is their mean.
      - {name: is_best_higher, description: False where lower values are better.}
      - {name: levels_compared, description: As in `disparities`.}
      - {name: tail, description: The chance allowed of missing on each side.}

  - name: examined_outcomes
    description: >
      One row per examined gap and outcome on either of its sides. Outcomes that are alone in their
      clusters, and alike in all that is held equal, share a row.
    columns:
      - *gap_id
      - &is_one {name: is_one, description: True on the side with the higher estimate.}
      - &unit_id {name: unit_id, description: '{{ doc("unit_id") }}'}
      - &cluster_id {name: cluster_id, description: A number for the cluster.}
      - &topic {name: topic, description: '{{ doc("own_topic") }}'}
      - &held_topic
        name: held_topic
        description: The topic, if the figure is a mean over topics. Otherwise it is empty.
      - &value {name: value, description: '{{ doc("value") }}'}
      - &weight {name: weight, description: '{{ doc("weight") }}'}
      - &sample_weight {name: sample_weight, description: '{{ doc("sample_weight") }}'}
      - &copies {name: copies, description: "For how many outcomes, each a cluster, the row stands."}

  - name: examined_strata
    description: "One row per such outcome and factor, with its topic or its level there."
    columns:
      - *gap_id
      - *is_one
      - *unit_id
      - *cluster_id
      - *topic
      - *held_topic
      - *value
      - *weight
      - *sample_weight
      - *copies
      - &factor_id {name: factor_id, description: A number for the factor.}
      - {name: is_number, description: True when the level is a bin.}
      - {name: stratum, description: The topic or the level.}

  - name: examined_ranges
    description: >
      One row per examined gap, factor that is made of numbers, and image within the span that both
      levels reach.
    columns:
      - *gap_id
      - *factor_id
      - *unit_id
      - *held_topic
      - {name: cell, description: "The image's range of each number, packed into 16 bits each."}

  - name: labelled_predictions
    description: One row per prediction and label of its image.
    columns:
      - *model
      - *prompt
      - {name: catalog_row, description: "Position over all catalog files, from 0."}
      - *cluster_id
      - *sample_weight
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: predicted, description: As in `predictions`.}
      - {name: kind, description: As in `confusions`; null for a right answer.}
