models:
  - name: searched_metrics
    description: "One row per model and prompt, with the metric that is searched: its first mean."
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt]}}

  - name: searched_outcomes
    description: >
      One row per outcome of `searched_metrics`, with its cluster and the stratum of its labels.

  - name: sliced_outcomes
    description: >
      One row per outcome of `searched_metrics`, with the candidate slices that its image is in.

  - name: slice_tests
    description: >
      One row per model, prompt and candidate that looks worse than the rest, or else the one that
      comes nearest.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, candidate]}}

  - name: kept_slices
    description: "One row per row of `slice_tests` that overlaps no stronger one, with its interval."

  - name: crossed_outcomes
    description: >
      One row per outcome of `searched_metrics`, with its level in each dimension that is crossed.

  - name: intersection_tests
    description: >
      One row per model, prompt and cell of two dimensions that looks worse than its parts explain.

  - name: intersection_corners
    description: >
      One row per row of `intersection_tests` and side: the cell, each of its levels without the
      other, and all that have neither.
