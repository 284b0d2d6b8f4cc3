# The steps from `int_cells` to `contrasts`, in their order.
models:
  - name: int_rests
    description: >
      One row per series and level: the dimension's other levels pooled, thin ones included and
      `(missing)` left out. Their estimates are averaged by their masses.
    data_tests: &per_level
      - one_row_per: {arguments: {keys: [series_id, level_id]}}
    columns:
      - &series_id {name: series_id, description: "A row of `int_series`."}
      - &level_id
        name: level_id
        description: A number for the level; negative for a dimension's thin levels together.
      - &other {name: other, description: "What the level is set against, from the macro `side`."}
      - &covariance
        name: covariance
        description: Of the two estimates; null where they share no cluster.

  - name: int_thin_pools
    description: >
      One row per series and dimension whose thin levels together have enough clusters for an
      interval, and that has a solid level to set them against.
    data_tests: *per_level
    columns:
      - *series_id
      - &dimension_id {name: dimension_id, description: A number for the dimension.}
      - *level_id
      - &one {name: one, description: "The level, from the macro `side`."}
      - *other

  - name: int_sides
    description: "One row per contrast, with its two sides."
    data_tests: &per_contrast
      - one_row_per: {arguments: {keys: [series_id, level_id, reference_id]}}
    columns: &sides
      - *series_id
      - *dimension_id
      - *level_id
      - &reference_id
        name: reference_id
        description: The level that it is set against; null for the rest.
      - *one
      - *other
      - *covariance

  - name: int_matched_sides
    description: "The rows of `int_sides`, with the same labels on both sides of a mean over labels."
    data_tests: *per_contrast
    columns: *sides

  - name: int_thin_trials
    description: "One row per rate and thin level, with what its exact test counts."
    data_tests: *per_level
    columns:
      - *series_id
      - *level_id
      - &exact_trials {name: exact_trials, description: "One for each cluster, or less if weighted."}
      - &cluster_rate {name: cluster_rate, description: "The mean of its clusters' own rates."}

  - name: int_contrast_tests
    description: "The rows of `int_matched_sides`, with the chances of a false alarm that each gets."
    data_tests: *per_contrast
    columns:
      - *series_id
      - *level_id
      - *reference_id
      - *one
      - *other
      - *covariance
      - {name: is_rate, description: "True when values run from 0 to 1, as shares do."}
      - {name: direction, description: '{{ doc("direction") }}'}
      - {name: tolerance, description: "As in `model_metrics`."}
      - {name: is_exact, description: True for a thin level that gets the exact test.}
      - *exact_trials
      - *cluster_rate
      - {name: tests, description: "As in `contrasts`."}
      - {name: tail, description: The chance that its interval misses on each side.}
      - name: sure_tail
        description: >
          The one-sided p-value under which it is sure; null where it is not judged. A model's add up
          to its `false_alarms` at most.

  - name: int_contrasts
    description: "The rows of `contrasts`, by ids."
    data_tests: *per_contrast
    columns:
      - *series_id
      - *level_id
      - *reference_id
      - {name: estimate, description: "As in `contrasts`."}
      - {name: other, description: "As in `contrasts`."}
      - {name: difference, description: "As in `contrasts`."}
      - {name: ci_low, description: "As in `contrasts`."}
      - {name: ci_high, description: "As in `contrasts`."}
      - {name: ratio, description: "As in `contrasts`."}
      - {name: verdict, description: "As in `contrasts`."}
      - {name: is_thin_evidence, description: "As in `contrasts`."}
      - {name: clusters, description: "As in `contrasts`."}
      - {name: other_clusters, description: "As in `contrasts`."}
      - {name: tests, description: "As in `contrasts`."}
      - {name: ratio_ci_low, description: "As in `contrasts`."}
      - {name: ratio_ci_high, description: "As in `contrasts`."}
      - {name: is_sure, description: "As in `contrasts`."}
