models:
  - name: contrasts
    description: >
      One row per model, prompt, metric, topic, level and what it is set against: the dimension's
      other levels pooled, and its `reference` if it has one. `(missing)` is on neither side. A
      rate's interval is made on the arcsine scale, and a mean's is Welch's, each with Bonferroni's
      correction for the number of levels.
    data_tests:
      - one_row_per:
          arguments: {keys: [model, prompt, metric, topic, dimension, level, against]}
      - sound_interval: {arguments: {column_name: difference}}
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
          dimension's levels at once; null for thin evidence.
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
        description: "True when fewer than two levels have `min_clusters` clusters."
      - {name: levels, data_type: bigint, description: Levels that the line is fitted to.}
      - name: verdict
        data_type: varchar
        description: >
          rises or falls along the levels where the interval leaves out zero, else cannot tell.
