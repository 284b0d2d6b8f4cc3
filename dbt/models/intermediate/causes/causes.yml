models:
  - name: int_factors
    description: >
      One row per dimension and factor that could explain its gap: the topic, another dimension with
      which it shares no axis, or photo quality.
    data_tests:
      - one_row_per: {arguments: {keys: [dimension, factor_id]}}
    columns:
      - {name: dimension, description: '{{ doc("dimension") }}'}
      - {name: factor_id, description: A number for the factor.}
      - {name: kind, description: "topic, dimension or quality."}
      - {name: factor, description: Its name.}
      - {name: axes, description: The axes or measures that it is made of.}
      - {name: is_number, description: True when those are numbers.}
      - name: is_repeated
        description: "True for a dimension that only bins a measure, which is a factor already."

  - name: int_level_spreads
    description: >
      One row per series and dimension, with how much one cluster sways the difference of two levels.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, dimension_id]}}
    columns:
      - {name: series_id, description: "A row of `int_series`."}
      - {name: dimension_id, description: A number for the dimension.}
      - {name: levels, description: "Its levels, thin or not, save `(missing)`."}
      - name: spread
        description: >
          A typical level's variance times its clusters, less what two levels share; null where no
          level of a mean has two clusters.

  - name: int_factor_pairs
    description: >
      One row per dimension and pair of its factors that are held equal at once.
    data_tests:
      - one_row_per: {arguments: {keys: [dimension, factor_id]}}
    columns:
      - {name: dimension, description: '{{ doc("dimension") }}'}
      - {name: first_id, description: "One row of `int_factors`."}
      - {name: second_id, description: The other.}
      - {name: factor_id, description: A number for the pair.}
      - {name: kind, description: "Always `pair`."}
      - {name: factor, description: Its name.}
