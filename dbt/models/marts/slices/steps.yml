models:
  - name: searched_metrics
    description: "One row per model and prompt, with the metric that is searched: its first mean."
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt]}}
    columns:
      - &series_id {name: series_id, description: A number for the model and prompt.}
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &metric {name: metric, description: '{{ doc("metric") }}'}
      - &is_rate {name: is_rate, description: True when values run from 0 to 1.}
      - &is_judged {name: is_judged, description: As in `model_metrics`.}
      - &tolerance {name: tolerance, description: As in `model_metrics`.}
      - &sign {name: sign, description: "1 where higher is better, and else -1."}
      - &counts_each_topic
        name: counts_each_topic
        description: True where an image has an outcome for each of its labels.

  - name: searched_outcomes
    description: >
      One row per outcome of `searched_metrics`, with its cluster and the stratum of its labels.
    columns:
      - *series_id
      - &unit_id {name: unit_id, description: '{{ doc("unit_id") }}'}
      - &cluster_id {name: cluster_id, description: A number for the cluster.}
      - &stratum {name: stratum, description: A hash of the labels that are held equal.}
      - &value {name: value, description: '{{ doc("value") }}'}
      - &weight {name: weight, description: '{{ doc("weight") }}'}
      - &sample_weight {name: sample_weight, description: '{{ doc("sample_weight") }}'}

  - name: sliced_outcomes
    description: >
      One row per outcome of `searched_metrics`, with the candidate slices that its image is in.
    columns:
      - *series_id
      - *unit_id
      - *cluster_id
      - *stratum
      - *value
      - *weight
      - *sample_weight
      - &vectors_of {name: vectors_of, description: The model whose vectors made the candidates.}
      - {name: candidates, description: The image's cell at each size.}

  - name: slice_tests
    description: >
      One row per model, prompt and candidate that looks worse than the rest, or else the one that
      comes nearest.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, candidate]}}
    columns:
      - *series_id
      - *model
      - *prompt
      - *metric
      - *is_rate
      - *is_judged
      - *tolerance
      - *sign
      - *counts_each_topic
      - *vectors_of
      - &candidate {name: candidate, description: The candidate's number.}
      - &images {name: images, description: '{{ doc("images") }}'}
      - &clusters {name: clusters, description: '{{ doc("clusters") }}'}
      - {name: overlapping, description: The candidates that share half of the smaller one or more.}
      - &phrases {name: phrases, description: Those most particular to it.}
      - &tests {name: tests, description: How many were tried.}
      - {name: z, description: How many standard errors of independent images it looks worse by.}
      - &test_id {name: test_id, description: A number for the test.}
      - {name: pool_id, description: The same; each test's two sides pool their correlation.}
      - {name: tail, description: The chance allowed of missing on each side.}

  - name: kept_slices
    description: "One row per row of `slice_tests` that overlaps no stronger one, with its interval."
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, candidate]}}
    columns:
      - *series_id
      - *model
      - *prompt
      - *metric
      - *vectors_of
      - *candidate
      - *images
      - *phrases
      - {name: one_estimate, description: The slice's figure.}
      - {name: other_estimate, description: That of the rest at its mix of labels.}
      - {name: difference, description: The first minus the second.}
      - {name: ci_low, description: Lower end of its interval.}
      - {name: ci_high, description: '{{ doc("ci_high") }}'}
      - {name: verdict, description: As in `slices`.}
      - {name: is_sure, description: As in `slices`.}
      - {name: one_observations, description: The slice's observations that were compared.}
      - {name: one_clusters, description: Their clusters.}
      - {name: t, description: The critical value; null for thin evidence.}
      - *tests
      - {name: slice, description: Its name.}
      - {name: position, description: "Its place, from 1 for the strongest."}

  - name: crossed_outcomes
    description: >
      One row per outcome of `searched_metrics`, with its level in each dimension that is crossed.
    columns:
      - *series_id
      - *cluster_id
      - *stratum
      - *value
      - *weight
      - *sample_weight
      - {name: level_ids, description: Its level in each dimension; null for `(missing)`.}

  - name: intersection_tests
    description: >
      One row per model, prompt and cell of two dimensions that looks worse than its parts explain.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id, other_level_id]}}
    columns:
      - *test_id
      - *series_id
      - {name: place, description: The first dimension's place in `level_ids`.}
      - {name: other_place, description: The second dimension's.}
      - {name: level_id, description: The cell's level in the first dimension.}
      - {name: other_level_id, description: Its level in the second.}
      - *is_rate
      - *sign
      - *tests

  - name: intersection_corners
    description: >
      One row per row of `intersection_tests` and side: the cell, each of its levels without the
      other, and all that have neither.
    data_tests:
      - one_row_per: {arguments: {keys: [test_id, level_id]}}
    columns:
      - *test_id
      - {name: is_label_mix_equal, description: As in `intersections`.}
      - {name: level_id, description: "The side, from 0 for the cell."}
      - *is_rate
      - {name: estimate, description: '{{ doc("estimate") }}'}
      - {name: observations, description: '{{ doc("observations") }}'}
      - *clusters
      - {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}
      - *weight
      - {name: trials, description: The independent trials that a rate is worth.}
      - {name: variance, description: The estimate's variance.}
      - {name: degrees, description: Its own degrees of freedom.}
      - {name: pooled_degrees, description: With those that a rate borrows.}
