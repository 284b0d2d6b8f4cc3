# The statistics read these tables, stg_settings, and nothing else. An audit fills them from its
# catalog and models. The gate across homes and the simulations fill them from Python.
models:
  - name: observations
    description: >
      One row per model, prompt, metric, unit and topic. It is the only way into the statistics: the
      metric's aggregation turns these rows into each level's estimate.
    config: {meta: {is_published: true}}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, unit_id, topic]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &metric {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - &unit_id {name: unit_id, data_type: varchar, description: '{{ doc("unit_id") }}'}
      - {name: topic, data_type: varchar, description: '{{ doc("own_topic") }}'}
      - {name: truth, data_type: double, description: '{{ doc("truth") }}'}
      - {name: score, data_type: double, description: '{{ doc("observed_score") }}'}
      - {name: value, data_type: double, description: '{{ doc("value") }}'}
      - {name: weight, data_type: double, description: '{{ doc("weight") }}'}
      - name: detections
        data_type: "struct(place bigint, is_hit boolean[])[]"
        description: >
          For `ap` and `ap50`, the photo's detections: each one's rank by score, and whether it has
          a match at each IoU threshold.
      - name: sample_weight
        data_type: double
        description: >
          The unit's sampling weight, times the `weight` of a metric from HOME/models. Only their
          ratios matter, and null counts as 1. Every estimate takes its weights from here.

  - name: int_units
    description: "One row per unit that is evaluated, with the cluster that it was sampled in."
    data_tests:
      - one_row_per: {arguments: {keys: [unit_id]}}
    columns:
      - *unit_id
      - {name: cluster_id, data_type: integer, description: A number for the cluster.}
      - name: sample_weight
        data_type: double
        description: >
          Its sampling weight; null counts as 1. An audit copies it to `observations`. The statistics
          read it here only for a unit whose result is missing.

  - name: int_cluster_people
    description: >
      One row per cluster and person in it, where units are pairs of photos; else none. A cluster is
      then all the pairs of the same two people, or of the same one.
    config: {meta: {empty_without: [catalog.person_1]}}
    data_tests:
      - one_row_per: {arguments: {keys: [cluster_id, person_id]}}
    columns:
      - {name: cluster_id, data_type: integer, description: A number for the cluster.}
      - {name: person_id, data_type: integer, description: "A number for the person, from 1."}

  - name: int_unit_groups
    description: "One row per unit and dimension, with its level there."
    data_tests:
      - one_row_per: {arguments: {keys: [unit_id, dimension]}}
    columns:
      - *unit_id
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}

  - name: int_dimensions
    description: One row per dimension.
    data_tests:
      - one_row_per: {arguments: {keys: [dimension]}}
    columns:
      - *dimension
      - &position
        name: position
        data_type: bigint
        description: "Place in the order in which these are shown, from 1."
      - name: is_built_in
        data_type: boolean
        description: True for a dimension that the catalog gives with no setting.
      - name: is_binned
        data_type: boolean
        description: True when the levels are ranges of a number.
      - name: levels
        data_type: bigint
        description: "Levels with an evaluated image, save `(missing)`."
      - {name: is_lead, data_type: boolean, description: True for the one that ranks models.}

  - name: int_levels
    description: >
      One row per level that any catalog row has, in the order in which levels are shown.
    data_tests:
      - one_row_per: {arguments: {keys: [dimension, level]}}
    columns:
      - {name: level_id, data_type: integer, description: A number for the level.}
      - {name: dimension_id, data_type: integer, description: A number for the dimension.}
      - *dimension
      - *level
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - *position
      - {name: above, data_type: double, description: "A bin's lower end, not included."}
      - {name: up_to, data_type: double, description: "A bin's upper end, included."}
      - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - {name: is_missing, data_type: boolean, description: True for the level of blank cells.}
      - name: step
        data_type: bigint
        description: "Its place on an ordered scale: among the bins, or in `order`. Else null."
      - {name: is_reference, data_type: boolean, description: "True for the group's `reference`."}
      - {name: mass, data_type: double, description: "The sum of its images' sampling weights."}
      - name: effective_size
        data_type: double
        description: "Kish's effective sample size of its `images`, by their sampling weights."

  - name: int_metrics
    description: >
      One row per metric: those of the seed, with its defaults filled in, and the user's own. One of
      those is a rate when all its values are 0 or 1.
    data_tests:
      - one_row_per: {arguments: {keys: [metric]}}
    columns:
      - *metric
      - name: is_rate
        data_type: boolean
        description: "True when values run from 0 to 1, as shares do."
      - {name: direction, data_type: varchar, description: '{{ doc("direction") }}'}
      - {name: wording, data_type: varchar, description: "The metric's name in prose."}
      - {name: unit, data_type: varchar, description: '{{ doc("metric_unit") }}'}
      - {name: aggregation, data_type: varchar, description: '{{ doc("aggregation") }}'}
      - name: is_comparable
        data_type: boolean
        description: False for a metric that cannot rank models.
      - name: needs_asking
        data_type: boolean
        description: True for a metric that ranks and gates only when it is named.
      - {name: caveat, data_type: varchar, description: What a model card must say beside it.}
      - name: own_sql_digest
        data_type: varchar
        description: "For one from HOME/models, a hash of its SQL."
      - {name: positive, data_type: varchar, description: '{{ doc("metric_positive") }}'}
      - {name: counts_each_topic, data_type: boolean, description: '{{ doc("counts_each_topic") }}'}
      - name: moves_with_prevalence
        data_type: boolean
        description: '{{ doc("moves_with_prevalence") }}'
      - name: is_built_in
        data_type: boolean
        description: "False for a metric of the user's, from a file of outcomes or HOME/models."
      - name: is_always_judged
        data_type: boolean
        description: "True where the seed says so, and for every metric of the user's."
      - *position

  - name: replicates
    description: >
      One row per recipe and model that is a run of it. A recipe has no observations: its figures
      are the means of its runs'.
    config:
      meta: {is_published: true, needs: a model with `replicates`, empty_without: [given_replicates]}
    data_tests:
      - one_row_per: {arguments: {keys: [model, run]}}
    columns:
      - {name: model, data_type: varchar, description: The recipe.}
      - {name: run, data_type: varchar, description: The model that is one of its runs.}

  - name: missing_results
    description: >
      One row per model and evaluated unit that it has no result for, and one per blank outcome. The
      model's own figures leave the unit out, and so do both sides of each comparison with that
      model. A recipe has no rows: see those of its runs.
    config:
      meta:
        is_published: true
        needs: a model that lacks some results
        empty_without: [absent_results or imported_outcomes]
    data_tests:
      - one_row_per: {arguments: {keys: [model, unit_id, metric]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - *unit_id
      - name: metric
        data_type: varchar
        description: The one metric whose value is blank; null where the whole result is missing.
      - name: reason
        data_type: varchar
        description: "Why, in words, such as a server's error."
