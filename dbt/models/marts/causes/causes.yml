models:
  - name: confusions
    description: >
      One row per model, prompt, level, topic and what the model said in its place. Right answers
      have no row. An image with several labels counts under each.
    config: {meta: {needs: a model that predicts labels and gets one wrong}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - &topic {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - &predicted
        name: predicted
        data_type: varchar
        description: "As in `predictions`: null for no answer, and for a tie."
      - &images
        name: images
        data_type: bigint
        description: Images of the topic in the level that got this prediction.
      - &share {name: share, data_type: double, description: "Their share of `topic_images`, by sampling weight."}
      - &kind
        name: kind
        data_type: varchar
        description: >
          mistake; no answer; or tie, where several topics have the best score, the label perhaps
          among them.
      - &topic_images
        name: topic_images
        data_type: bigint
        description: "Images of the topic in the level, right or wrong."
      - &label {name: label, data_type: varchar, description: '{{ doc("label") }}'}

  - name: particular_confusions
    description: >
      One row per model, prompt, dimension and confusion that is commoner in the worst level than in
      the others: the 25 that stand out most, of those with `min_clusters` images there. Only
      `is_particular` is a finding.
    config: {meta: {needs: "a confusion that recurs in the worst level, more than elsewhere"}}
    columns:
      - *model
      - *prompt
      - {name: metric, data_type: varchar, description: The metric by which the level is the worst.}
      - *dimension
      - {name: level, data_type: varchar, description: "The level that falls short in `contrasts`."}
      - *label
      - *topic
      - *predicted
      - *kind
      - *images
      - *topic_images
      - *share
      - name: other_share
        data_type: double
        description: "That share in the other levels together, save `(missing)`."
      - {name: difference, data_type: double, description: "`share` minus `other_share`."}
      - name: ci_low
        data_type: double
        description: >
          Lower end of a clustered 95% interval that holds for all levels and tested confusions at
          once; null for thin evidence.
      - &ci_high {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: is_particular
        data_type: boolean
        description: True when the interval is above zero and a test for rare events agrees.
      - name: tested
        data_type: bigint
        description: Confusions with `min_clusters` images or more in all levels together.
      - &is_thin_evidence
        name: is_thin_evidence
        data_type: boolean
        description: '{{ doc("is_thin_evidence") }}'

  - name: held_equal_gaps
    description: >
      One row per model, prompt, dimension and thing held equal: the gap in the model's lead metric
      between the level that falls short and the rest, or the reference, among photos that are alike
      in that thing.
    config:
      meta: {needs: "a worst level, and several topics, a second dimension or photo quality"}
    columns:
      - *model
      - *prompt
      - &metric {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - *dimension
      - &worst_level
        name: worst_level
        data_type: varchar
        description: "The level that is `worse` in `contrasts`, or else the one that looks worst."
      - &best_level
        name: best_level
        data_type: varchar
        description: "What it is set against: `(rest)`, or the reference."
      - name: held_equal
        data_type: varchar
        description: >
          topic, another dimension, a column of `photo_quality`, or `photo quality` for all three; or
          two of those, joined by `and`.
      - {name: kind, data_type: varchar, description: "topic, dimension, quality, or a pair."}
      - {name: gap, data_type: double, description: "The gap as it is, as in `contrasts`."}
      - name: held_gap
        data_type: double
        description: >
          The gap with it held equal: negative where the worst level then does better, and null
          where no photos are alike.
      - name: ci_low
        data_type: double
        description: >
          Lower end of the clustered 95% interval of `held_gap`, which holds for all levels at
          once, and where the contrast is not sure for all things held equal; null for thin
          evidence.
      - *ci_high
      - name: share_compared
        data_type: double
        description: The share of the two sides' outcomes that are in a stratum with both.
      - name: verdict
        data_type: varchar
        description: >
          remains (a gap is still sure); partly explained (sure, and surely smaller); explained (no
          longer sure, surely under half, and a third of the photos were compared); reversed;
          appears (sure, though the contrast is not); or cannot tell.
      - {name: strata, data_type: bigint, description: Strata that have both sides.}
      - *is_thin_evidence

  - name: gaps_within
    description: >
      One row per model, prompt, dimension, and topic or level of another dimension that has photos
      of both the level that falls short and what it is set against: their gap there, in the lead metric.
    config: {meta: {needs: "a worst and a best level that share a topic or another level"}}
    columns:
      - *model
      - *prompt
      - *metric
      - *dimension
      - *worst_level
      - *best_level
      - {name: within, data_type: varchar, description: "topic, or the other dimension."}
      - {name: kind, data_type: varchar, description: "What that is: topic or dimension."}
      - {name: level, data_type: varchar, description: "The topic, or the other dimension's level."}
      - *label
      - {name: worst, data_type: double, description: The estimate of `worst_level` there.}
      - {name: best, data_type: double, description: The estimate of `best_level` there.}
      - name: gap
        data_type: double
        description: How far `worst_level` is behind there; negative where it is ahead.
      - name: ci_low
        data_type: double
        description: >
          Lower end of a clustered 95% interval that holds for all levels, and all of this
          gap's rows, at once; null for thin evidence.
      - *ci_high
      - {name: verdict, data_type: varchar, description: "differs, reversed or cannot tell."}
      - {name: worst_clusters, data_type: bigint, description: Clusters behind `worst`.}
      - {name: best_clusters, data_type: bigint, description: Clusters behind `best`.}
      - *is_thin_evidence

  - name: photo_quality
    description: One row per evaluated image whose photo has been measured.
    config: {meta: {needs: "an encoder, or a group by resolution, brightness or sharpness"}}
    columns:
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: resolution, data_type: double, description: Megapixels of the original.}
      - {name: brightness, data_type: double, description: "Mean luma, from 0 to 1."}
      - name: sharpness
        data_type: double
        description: "From 0 to 1: the share of its detail that a further blur would take away."

  - name: data_needed
    description: >
      One row per "cannot tell" of `disparities` and `comparisons`, and per thin row of `estimates`:
      about how many clusters would give a true difference of the tolerance a verdict four times in
      five. For a comparison, an equally good model would also pass the gate as often.
    config: {meta: {needs: a verdict of "cannot tell" or a thin level}}
    columns:
      - {name: question, data_type: varchar, description: "disparity, comparison or thin level."}
      - {name: baseline_model, data_type: varchar, description: "A comparison's baseline."}
      - {name: baseline_prompt, data_type: varchar, description: "The baseline's prompt."}
      - *model
      - *prompt
      - *metric
      - *dimension
      - {name: level, data_type: varchar, description: "A level or `(worst)`; null for a disparity."}
      - *label
      - {name: tolerance, data_type: double, description: "As in `model_metrics`."}
      - name: levels
        data_type: bigint
        description: >
          Levels that the question rests on: all for a disparity, and for `(worst)` those that may
          be the worst.
      - name: clusters
        data_type: bigint
        description: Their clusters now. One that spans levels counts once.
      - name: clusters_per_level
        data_type: bigint
        description: >
          Clusters that the neediest of them must have; null where the data cannot say, or the
          tolerance is 0.
      - name: is_settled
        data_type: boolean
        description: True when the interval already rules out a difference of the tolerance.
      - name: more_clusters
        data_type: bigint
        description: >
          New clusters that would give the levels what they lack, if each spans as many levels as
          those of today do; 0 where `is_settled`.
      - name: more_for_interval
        data_type: bigint
        description: "Likewise, for what they lack of `min_clusters`."

  - name: label_mix
    description: >
      One row per gap of `held_equal_gaps` whose contrast is worse, and label that is both harder
      than average and commoner in the level that falls short. Such labels make a gap even where the
      model is equally good for everyone on each label.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, dimension, topic]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: worst_level, data_type: varchar, description: The level that falls short.}
      - {name: best_level, data_type: varchar, description: "`(rest)`, or the reference."}
      - {name: topic, data_type: varchar, description: The label.}
      - {name: share, data_type: double, description: Its share of the level that falls short.}
      - {name: other_share, data_type: double, description: Its share of the other side.}
      - {name: estimate, data_type: double, description: Its figure over both sides together.}
      - name: contribution
        data_type: double
        description: >
          What it adds to the gap: the difference in shares, times its distance from the average.
