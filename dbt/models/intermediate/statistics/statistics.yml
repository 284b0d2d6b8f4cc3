models:
  - name: int_observed_aggregates
    description: >
      One row per series, level and cluster: what the metric's aggregation makes of the observations.
    data_tests: &per_cluster
      - one_row_per: {arguments: {keys: [series_id, level_id, cluster_id]}}
    columns: &aggregate_columns
      - &series_id {name: series_id, description: "A row of `int_series`."}
      - &level_id {name: level_id, description: A number for the level.}
      - &cluster_id {name: cluster_id, description: A number for the cluster.}
      - &observations {name: observations, description: '{{ doc("observations") }}'}
      - {name: size, description: '{{ doc("size") }}'}
      - &estimate {name: estimate, description: '{{ doc("estimate") }}'}
      - &influence {name: influence, description: '{{ doc("influence") }}'}
      - &is_counted {name: is_counted, description: '{{ doc("is_counted") }}'}
      - {name: trials, description: '{{ doc("given_trials") }}'}
      - {name: mass_per_trial, description: '{{ doc("mass_per_trial") }}'}
      - {name: efficiency, description: '{{ doc("efficiency") }}'}

  - name: int_person_aggregates
    description: >
      Where units are pairs: one row per series, level and person, and one that is taken off for each
      two people who are paired. See the macro `over_people`.
    config: {contract: {enforced: true}, meta: {empty_without: [catalog.person_1]}}
    data_tests: *per_cluster
    columns:
      - {name: series_id, data_type: integer, description: "A row of `int_series`."}
      - {name: level_id, data_type: integer, description: A number for the level.}
      - {name: cluster_id, data_type: integer, description: A number for the cluster.}
      - {name: observations, data_type: hugeint, description: '{{ doc("observations") }}'}
      - {name: size, data_type: double, description: '{{ doc("size") }}'}
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: influence, data_type: double, description: '{{ doc("influence") }}'}
      - {name: is_counted, data_type: boolean, description: '{{ doc("is_counted") }}'}
      - {name: trials, data_type: double, description: '{{ doc("given_trials") }}'}
      - {name: mass_per_trial, data_type: double, description: '{{ doc("mass_per_trial") }}'}
      - {name: efficiency, data_type: double, description: '{{ doc("efficiency") }}'}

  - name: int_sampled_aggregates
    description: >
      One row per series, level and cluster. Where units are pairs, people stand in for clusters.
    data_tests: *per_cluster
    columns: *aggregate_columns

  - name: int_label_parts
    description: >
      One row per mean over labels, level and label that it takes, with that label's cell. With
      `positive`, the mean is of that label alone.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id, part_id]}}
    columns:
      - {name: series_id, description: "A row of `int_series`."}
      - {name: level_id, description: A number for the level.}
      - {name: part_id, description: The label's own series.}
      - {name: is_rate, description: "As in `int_cells`."}
      - {name: estimate, description: '{{ doc("estimate") }}'}
      - {name: weight, description: '{{ doc("weight") }}'}
      - {name: trials, description: "As in `int_cells`."}
      - {name: jackknife_variance, description: "As in `int_cells`."}
      - *observations
      - {name: mass, description: "As in `int_cells`."}
      - {name: efficiency, description: "As in `int_aggregates`."}

  - name: int_label_means
    description: >
      One row per mean over labels, level and cluster, with the mean of the labels' influences. A
      rate is worth the trials of independent labels, and fewer where their errors go together.
    data_tests: *per_cluster
    columns: *aggregate_columns

  - name: int_recipe_means
    description: >
      One row per series of a recipe, level and cluster, with the mean of its runs' influences. Each
      run is one more cluster, with a negative id, and so adds the variance between runs.
    config: {contract: {enforced: true}, meta: {empty_without: [given_replicates]}}
    data_tests: *per_cluster
    columns:
      - {name: series_id, data_type: integer, description: "A row of `int_series`."}
      - {name: level_id, data_type: integer, description: A number for the level.}
      - {name: cluster_id, data_type: integer, description: A number for the cluster.}
      - {name: observations, data_type: double, description: '{{ doc("observations") }}'}
      - {name: influence, data_type: double, description: '{{ doc("influence") }}'}
      - {name: is_counted, data_type: boolean, description: '{{ doc("is_counted") }}'}
      - {name: size, data_type: double, description: '{{ doc("size") }}'}
      - {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - {name: trials, data_type: double, description: '{{ doc("given_trials") }}'}
      - {name: mass_per_trial, data_type: double, description: '{{ doc("mass_per_trial") }}'}
      - {name: efficiency, data_type: double, description: '{{ doc("efficiency") }}'}

  - name: int_aggregates
    description: >
      One row per series, level and cluster, whether observed or a mean of others. All later
      statistics read these estimates and influences alone.
    data_tests: *per_cluster
    columns: *aggregate_columns

  - name: int_cells
    description: >
      One row per series and level, with its estimate, its interval and what they rest on.
      {{ doc("interval_method") }}
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id]}}
    columns: &cell_columns
      - *series_id
      - *level_id
      - *observations
      - &clusters {name: clusters, description: '{{ doc("clusters") }}'}
      - {name: weight, description: "The observations' trials, at Kish's effective sample size."}
      - name: mass
        description: "Their trials times their sampling weights: the level's share in a pool."
      - {name: efficiency, description: '{{ doc("efficiency") }}'}
      - {name: effective_clusters, description: "The clusters that Student's t counts."}
      - {name: applies_weights, description: False if the aggregation ignores sampling weights.}
      - name: typical_size
        description: The size of the cluster that the average observation is in.
      - *estimate
      - name: jackknife_variance
        description: "The estimate's variance from leaving out one cluster at a time."
      - &dimension_id {name: dimension_id, description: A number for the dimension.}
      - {name: is_missing, description: True for the level of blank cells.}
      - &is_rate {name: is_rate, description: "True when values run from 0 to 1, as shares do."}
      - &direction {name: direction, description: '{{ doc("direction") }}'}
      - &sign {name: sign, description: "1 where higher is better, and else -1."}
      - &is_thin_evidence {name: is_thin_evidence, description: '{{ doc("is_thin_evidence") }}'}
      - name: degrees
        description: >
          Degrees of freedom for a difference: one less than the number of equal clusters that the
          level is worth.
      - name: pooled_degrees
        description: "Degrees of freedom of all the dimension's levels together."
      - name: correlation
        description: "The correlation within clusters that a rate's interval allows for."
      - {name: trials, description: How many independent trials a rate is worth.}
      - name: variance
        description: "The jackknife's variance for a mean; for a rate, that of its trials."
      - &ci_low {name: ci_low, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, description: '{{ doc("ci_high") }}'}
      - &is_solid
        name: is_solid
        description: "True for a level that is neither thin nor `(missing)`."
      - {name: merit, description: "The estimate, signed so that more is better."}
      - {name: signed_variance, description: The variance before it is floored at zero.}
      - {name: appearances, description: "The observations, with a pair once for each person."}
      - {name: label_set, description: "For a mean over labels, a hash of the labels that it takes."}

  - name: int_contested_cells
    description: >
      `int_cells` as models are compared on them: a signed error is its distance from zero.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id]}}
    columns: *cell_columns

  - name: int_contested_influences
    description: "The rows of `int_influences`, on the estimates of `int_contested_cells`."
    data_tests: *per_cluster
    columns:
      - {name: series_id, description: "A row of `int_series`."}
      - {name: dimension_id, description: A number for the dimension.}
      - {name: level_id, description: A number for the level.}
      - {name: cluster_id, description: A number for the cluster.}
      - {name: influence, description: '{{ doc("influence") }}'}
      - {name: times, description: '{{ doc("times") }}'}

  - name: int_contests
    description: >
      One row per ordered pair of models or prompts and metric on which they can be compared. Each
      side is a row of `int_estimated_series`, on the units that both have.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, baseline_series_id]}}
    columns:
      - *series_id
      - &baseline_series_id {name: baseline_series_id, description: "The baseline's series."}
      - &is_identical
        name: is_identical
        description: True when the two gave the very same values.

  - name: int_estimates
    description: "The cells, with names in place of ids."
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, topic, level_id]}}
    columns:
      - &model {name: model, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, description: '{{ doc("prompt") }}'}
      - &metric {name: metric, description: '{{ doc("metric") }}'}
      - {name: dimension, description: '{{ doc("dimension") }}'}
      - {name: level, description: '{{ doc("level") }}'}
      - &topic {name: topic, description: Null for all topics together.}
      - *observations
      - *clusters
      - *estimate
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - {name: label, description: '{{ doc("label") }}'}
      - *level_id
      - {name: effective_size, description: '{{ doc("effective_size") }}'}

  - name: int_influences
    description: >
      One row per series, level that is not thin, and cluster, with the cluster's pull on the
      estimate.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id, cluster_id]}}
    columns:
      - *series_id
      - *dimension_id
      - *level_id
      - *cluster_id
      - *influence
      - {name: times, description: '{{ doc("times") }}'}

  - name: int_level_covariances
    description: One row per series and pair of levels of one dimension that share a cluster.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id, other_level_id]}}
    columns:
      - *series_id
      - *level_id
      - {name: other_level_id, description: The earlier level of the pair.}
      - {name: covariance, description: Of the two estimates.}

  - name: int_memberships
    description: One row per unit and level that it is in.
    data_tests:
      - one_row_per: {arguments: {keys: [unit_id, level_id]}}
    columns:
      - &unit_id {name: unit_id, description: '{{ doc("unit_id") }}'}
      - *level_id

  - name: int_outcomes
    description: >
      The observations as they count for all topics together. A unit with several is averaged into
      one row, unless the metric counts each labelled pair. A recipe has the means of its runs' rows.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, unit_id, topic]}}
    columns:
      - *model
      - *prompt
      - *metric
      - *unit_id
      - {name: topic, description: '{{ doc("own_topic") }}'}
      - {name: truth, description: '{{ doc("truth") }}'}
      - {name: score, description: '{{ doc("observed_score") }}'}
      - {name: value, description: '{{ doc("value") }}'}
      - {name: weight, description: '{{ doc("weight") }}'}
      - {name: detections, description: '{{ doc("detections") }}'}
      - {name: sample_weight, description: '{{ doc("sample_weight") }}'}

  - name: int_paired_differences
    description: "One row per contest and level, with the difference paired by cluster."
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, baseline_series_id, level_id]}}
    columns:
      - *series_id
      - *baseline_series_id
      - *is_identical
      - *dimension_id
      - *level_id
      - *sign
      - &baseline {name: baseline, description: "The baseline's figure."}
      - &candidate {name: candidate, description: "The figure of `model`."}
      - *is_thin_evidence
      - *is_solid
      - &difference {name: difference, description: Candidate minus baseline.}
      - *ci_low
      - *ci_high
      - {name: gate_ci_low, description: "As in `comparisons`."}
      - {name: gate_ci_high, description: "As in `comparisons`."}
      - name: joint_tail
        description: "The chance of a miss, with Bonferroni's correction for the levels."
      - {name: standard_error, description: "As in `comparisons`."}
      - {name: degrees, description: "As in `comparisons`."}
      - {name: p_value, description: "Two-sided, with no correction for the number of comparisons."}
      - {name: covariance, description: Of the two estimates.}

  - name: int_series
    description: >
      One row per model, prompt and metric, and one more for each topic that has values of its own.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, topic]}}
    columns:
      - *series_id
      - *model
      - *prompt
      - *metric
      - *topic
      - *is_rate
      - *direction
      - {name: is_recipe, description: True for the mean of a recipe's runs.}
      - {name: is_replicate, description: True for one of those runs.}
      - {name: is_by_label, description: True where the figure is a mean of the topics' figures.}
      - {name: counts_each_topic, description: '{{ doc("counts_each_topic") }}'}
      - {name: positive, description: '{{ doc("metric_positive") }}'}
      - {name: aggregation, description: '{{ doc("aggregation") }}'}
      - {name: is_comparable, description: False for a metric that cannot rank models.}

  - name: int_worst_differences
    description: >
      One row per contest and dimension with a solid level: the candidate's worst level against the
      baseline's worst, which may be another.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, baseline_series_id, dimension_id]}}
    columns:
      - *series_id
      - *baseline_series_id
      - *dimension_id
      - *sign
      - *is_identical
      - {name: levels, description: Levels that are solid for both.}
      - *baseline
      - *candidate
      - *difference
      - *ci_low
      - *ci_high

  - name: int_shared_influences
    description: >
      The influences of the clusters that are in several levels of a dimension, `(missing)` aside.
      One row per series, level and such cluster.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, level_id, cluster_id]}}
    columns:
      - *series_id
      - *dimension_id
      - *level_id
      - *cluster_id
      - *influence
      - *is_counted
      - {name: counted_levels, description: In how many of the dimension's levels it counts.}
      - {name: times, description: '{{ doc("times") }}'}

  - name: int_trends
    description: >
      The rows of `trends`, by ids.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, dimension_id]}}
    columns:
      - *series_id
      - *dimension_id
      - name: slope
        description: "How much the figure changes from one level to the next, on average."
      - {name: ci_low, description: '{{ doc("ci_low") }}'}
      - {name: ci_high, description: '{{ doc("ci_high") }}'}
      - name: is_thin_evidence
        description: "True when fewer than two levels have `min_clusters` clusters."
      - {name: levels, description: Levels that the line is fitted to.}

  - name: int_error_ratios
    description: >
      One row per contest on a rate and level that is not thin, and one for each dimension's worst
      level: the candidate's errors over the baseline's.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id, baseline_series_id, dimension_id, level_id]}}
    columns:
      - *series_id
      - *baseline_series_id
      - *dimension_id
      - {name: level_id, description: A number for the level; null for the worst.}
      - {name: error_ratio, description: "As in `comparisons`."}
      - {name: ratio_ci_low, description: "As in `comparisons`."}
      - {name: ratio_ci_high, description: "As in `comparisons`."}

  - name: int_metric_roles
    description: "One row per model, prompt and metric: whether it leads, and whether it is judged."
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric]}}
    columns:
      - *model
      - *prompt
      - *metric
      - {name: position, description: "As in `model_metrics`."}
      - {name: is_lead, description: "As in `model_metrics`."}
      - {name: is_judged, description: "As in `model_metrics`."}
      - {name: standard_deviation, description: "Of the units' values, for a metric that is no rate."}
      - {name: default_tolerance, description: "As in `model_metrics`."}
      - {name: tolerance, description: "As in `model_metrics`."}

  - name: int_lacking_units
    description: >
      One row per model, metric and unit that it has no value for because its result is missing. A
      recipe lacks what any of its runs does.
    config:
      contract: {enforced: true}
      meta: {empty_without: [absent_results or imported_outcomes]}
    data_tests:
      - one_row_per: {arguments: {keys: [model, metric, unit_id]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - {name: unit_id, data_type: varchar, description: '{{ doc("unit_id") }}'}
      - name: lacking_id
        data_type: ubigint
        description: A hash of all the units that the model lacks in the metric.

  - name: int_estimated_series
    description: >
      The rows of `int_series`, and with negative ids their copies without the units that another
      model lacks. Only comparisons read the copies.
    data_tests:
      - one_row_per: {arguments: {keys: [series_id]}}
    columns:
      - {name: series_id, description: A number for the series.}
      - {name: own_series_id, description: "The row of `int_series` that it is, or is a copy of."}
      - {name: lacking_id, description: "The units of `int_lacking_units` that it leaves out, or 0."}
      - {name: model, description: "As in `int_series`."}
      - {name: prompt, description: "As in `int_series`."}
      - {name: metric, description: "As in `int_series`."}
      - {name: topic, description: "As in `int_series`."}
      - {name: is_rate, description: "As in `int_series`."}
      - {name: direction, description: "As in `int_series`."}
      - {name: is_recipe, description: "As in `int_series`."}
      - {name: is_replicate, description: "As in `int_series`."}
      - {name: is_by_label, description: "As in `int_series`."}
      - {name: counts_each_topic, description: "As in `int_series`."}
      - {name: positive, description: "As in `int_series`."}
      - {name: aggregation, description: "As in `int_series`."}
      - {name: is_comparable, description: "As in `int_series`."}

  - name: int_label_series
    description: "One row per mean over labels and label that it takes, with that label's series."
    data_tests:
      - one_row_per: {arguments: {keys: [whole_id, series_id]}}
    columns:
      - {name: whole_id, description: The series of the mean.}
      - {name: series_id, description: The series of the label.}
      - {name: topic, description: The label.}
      - {name: lacking_id, description: "As in `int_estimated_series`."}
      - {name: is_rate, description: "As in `int_series`."}
      - {name: direction, description: "As in `int_series`."}
      - {name: is_recipe, description: "As in `int_series`."}
      - {name: is_by_label, description: "As in `int_series`."}
      - {name: counts_each_topic, description: "As in `int_series`."}
