models:
  - name: contrasts
    description: >
      One row per model, prompt, metric, topic, level and what it is set against: the dimension's
      other levels pooled, and its `reference` if it has one. `(missing)` is on neither side.
      {{ doc("contrast_method") }} The level `(thin)` is all of a dimension's thin levels together, against its
      solid ones, and has a row only where it is worse. A mean over labels uses the labels that
      both sides have.
    data_tests:
      - one_row_per:
          arguments: {keys: [model, prompt, metric, topic, dimension, level, against]}
          config: {meta: {is_left_to_the_suite: false}}  # a user's level may be named `(rest)`
      - sound_interval:
          arguments: {column_name: difference, lacks_interval: is_thin_evidence and verdict != 'worse'}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: topic, data_type: varchar, description: The label; null for all labels together.}
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: against, data_type: varchar, description: "`(rest)`, or the reference."}
      - {name: estimate, data_type: double, description: The level's figure.}
      - {name: other, data_type: double, description: The figure of what it is set against.}
      - {name: difference, data_type: double, description: "`estimate` minus `other`."}
      - name: ci_low
        data_type: double
        description: >
          Lower end of a clustered 95% interval of the difference, which holds for all of the
          dimension's levels at once; null for thin evidence, unless it is worse.
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: ratio
        data_type: double
        description: >
          The level's error over the other's: 2 means twice as many errors. The error is 1 minus a
          rate that should be high, or else a figure that should be low. Null where the other has no
          error, or the metric has none.
      - name: verdict
        data_type: varchar
        description: >
          worse or better where the interval leaves out zero; else alike where it lies within the
          tolerance; else cannot tell.
      - {name: is_thin_evidence, data_type: boolean, description: '{{ doc("is_thin_evidence") }}'}
      - {name: clusters, data_type: bigint, description: The level's clusters.}
      - name: other_clusters
        data_type: bigint
        description: The clusters of what it is set against.
      - name: tests
        data_type: bigint
        description: How many contrasts share the interval's 5% chance of a miss.
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - {name: against_label, data_type: varchar, description: "`against` as it is shown."}
      - name: ratio_ci_low
        data_type: double
        description: "For a rate, the lower end of the interval of `ratio`."
      - name: ratio_ci_high
        data_type: double
        description: "Its upper end; null where the others have too few errors to bound it."
      - name: is_sure
        data_type: boolean
        description: >
          True where the verdict is worse, and survives the correction for the model's whole audit:
          all dimensions, levels and judged metrics. It is false for a single label.

  - name: ranked_gaps
    description: >
      One row per model, prompt, metric and level with a gap, in the order in which the answer takes
      them: the sure gaps of `contrasts`, the most harmful first, and then the possible ones. A gap
      is possible when it is in the lead metric, and survives only its own dimension's correction.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, dimension, level]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: position, data_type: bigint, description: "Its place among the model's gaps, from 1."}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - {name: against, data_type: varchar, description: "`(rest)`, or the reference."}
      - {name: against_label, data_type: varchar, description: "`against` as it is shown."}
      - {name: estimate, data_type: double, description: The level's figure.}
      - {name: other, data_type: double, description: The figure of what it is set against.}
      - {name: difference, data_type: double, description: "`estimate` minus `other`."}
      - {name: ci_low, data_type: double, description: "As in `contrasts`."}
      - {name: ci_high, data_type: double, description: "As in `contrasts`."}
      - {name: ratio, data_type: double, description: "The level's error over the other's."}
      - {name: clusters, data_type: bigint, description: The level's clusters.}
      - {name: is_thin_evidence, data_type: boolean, description: '{{ doc("is_thin_evidence") }}'}
      - {name: is_sure, data_type: boolean, description: False for a gap that is only possible.}
      - name: effect_size
        data_type: double
        description: >
          What orders the gaps: Cohen's h for a rate, and else the difference in standard deviations
          of the model's values.
      - name: repeats
        data_type: bigint
        description: >
          The position of an earlier gap of the same level, or else of a level that overlaps it: at
          least four fifths of one lie within the other. Null where there is none.

  - name: trends
    description: >
      One row per model, prompt, metric, topic and ordered dimension: the slope of a line through
      its levels' figures, each weighted by its size, as in Cochran and Armitage's test. The
      interval is Student's t, by cluster.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, topic, dimension]}}
      - sound_interval: {arguments: {column_name: slope}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: topic, data_type: varchar, description: The label; null for all labels together.}
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - name: slope
        data_type: double
        description: "How much the figure changes from one level to the next, on average."
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: is_thin_evidence
        data_type: boolean
        description: >
          True when fewer than two levels have `min_clusters` clusters, or when their figures are
          means over different labels.
      - {name: levels, data_type: bigint, description: Levels that the line is fitted to.}
      - name: verdict
        data_type: varchar
        description: >
          rises or falls along the levels where the interval leaves out zero, else cannot tell.
