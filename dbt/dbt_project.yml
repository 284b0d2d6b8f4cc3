# gaplens copies this project to HOME/.gaplens/dbt and runs it there, so every path is relative and
# no user's folder name reaches SQL. Thresholds come from the `settings` source, not from vars.
# dbt cannot `ref` a folder, so gaplens/warehouse/dbt_project.py adds vars that list some folders'
# models, such as `metric_models`.
name: gaplens
profile: gaplens
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false
  use_colors: false

# A model with a contract is published in the warehouse, unless `is_published` says otherwise.
# `needs` says, in `table_status`, why a table may be empty. `empty_without` lists the sources, or
# their columns, that it needs: where one has no value, dbt skips the model and the table is empty.
# A private model can have it too, in its own YAML, with a contract that gives the empty table's types.
models:
  gaplens:
    +materialized: table
    staging:
      +materialized: view
      +meta: {dagster: {group: preparation}}
    intermediate:
      +meta: {dagster: {group: preparation}, is_published: false}
      entrance: {+tags: entrance, +contract: {enforced: true}, +meta: {dagster: {group: preparation}}}
      statistics: {+meta: {dagster: {group: statistics}}}
    aggregations: &aggregations
      +materialized: table_function
      +parameters: observed
      +meta: {dagster: {group: statistics}}
    metrics: &metrics {+materialized: ephemeral, +meta: {dagster: {group: statistics}}}
    marts:
      +contract: {enforced: true}
      dataset:
        +meta: {dagster: {group: preparation}}
        excluded_images: {+meta: {needs: a row that was left out}}
        excluded_topics:
          +meta: {needs: a topic that some model has no class for, empty_without: [unnamed_topics]}
      groups: {+meta: {dagster: {group: preparation}}}
      results:
        +meta: {dagster: {group: results}}
        comparisons: {+meta: {needs: two models or prompts that share a metric other than score}}
        contrasts: {+meta: {needs: a dimension with two levels}}
        ranked_gaps: {+meta: {needs: a level that is worse in a judged metric}}
        trends:
          +meta:
            needs: "a dimension with bins or an `order`, and two levels"
            empty_without: [axes.bins or axes.level_order]
        predictions: {+meta: {needs: a model that predicts a label}}
        option_probabilities:
          +meta:
            needs: "a generative model with `constrained = true`"
            empty_without: [answers.probabilities]
        rankings: {+meta: {needs: a metric other than score}}
        worst_levels: {+meta: {needs: a metric other than score}}
        topic_estimates: {+meta: {needs: "images with one label, or a score for each label"}}
      labels:
        +meta:
          dagster: {group: results}
          needs: "a score for each label, as probabilities or an encoder give"
        curves: {+meta: {empty_without: &judged [scores or probabilities or answers.probabilities]}}
        thresholds:
          +meta: {needs: "probabilities, or a model with a `threshold`", empty_without: *judged}
        unknown_topics: {+meta: {empty_without: [unknown_labels]}}
      causes:
        +meta: {dagster: {group: diagnostics}}
        label_mix: {+meta: {needs: a level that is worse and has more of some hard label}}
        photo_quality: {+meta: {empty_without: [measured_quality]}}
      review: {+meta: {dagster: {group: diagnostics}, empty_without: [settings.reviewers]}}
      slices:
        +meta:
          dagster: {group: diagnostics}
          needs: "a model with image vectors, 80 images or more, and `slices` not switched off"
          empty_without: [slice_candidates]
        intersections:
          +meta:
            needs: "two dimensions, and a cell that is surely worse than its parts explain"
            empty_without: ["dimension_parts.nullif(position, 1)"]  # a second dimension
      remedies: {+meta: {dagster: {group: diagnostics}, empty_without: [remedy_fits]}}
      conditions:
        +meta:
          dagster: {group: diagnostics}
          needs: "a condition, from --condition or [conditions]"
          empty_without: [tried_conditions]
      history: {+meta: {dagster: {group: results}}}
      provenance:
        +meta: {dagster: {group: results}}
        audit_notes: {+meta: {needs: something to warn of}}
        prompts: {+meta: {needs: an encoder, empty_without: [prompts]}}
        prompt_texts: {+meta: {needs: an encoder, empty_without: [prompt_texts]}}
    tasks:  # a task's folder repeats the layers above that it needs
      detection:
        intermediate: {+meta: {dagster: {group: preparation}, is_published: false}}
        aggregations: *aggregations
        metrics: *metrics
        marts:
          +contract: {enforced: true}
          +meta:
            dagster: {group: results}
            needs: a COCO file as the catalog
            empty_without: [annotations]
      verification:
        metrics: *metrics
      regression:
        intermediate: {+meta: {dagster: {group: preparation}, is_published: false}}
        aggregations: *aggregations
        metrics: *metrics
        marts:
          +contract: {enforced: true}
          +meta:
            dagster: {group: results}
            needs: the task regression
            empty_without: [predicted_numbers]
      segmentation:
        metrics: *metrics
        marts:
          +contract: {enforced: true}
          +meta: {dagster: {group: results}, needs: the task segmentation}
      open_answer:
        metrics: *metrics
        marts:
          +contract: {enforced: true}
          +meta: {dagster: {group: results}, needs: the task open-answer}
    paper:
      +contract: {enforced: true}
      base: {+contract: {enforced: false}, +meta: {dagster: {group: paper}}}
      places:
        +meta:
          dagster: {group: paper}
          needs: incomes in the catalog
          empty_without: [catalog.income]
        countries: &countries
          +meta: {needs: countries in the catalog, empty_without: [catalog.country]}
        exclusions_by_country: *countries
        collect_next: *countries
      alignment:
        +meta:
          dagster: {group: paper}
          needs: "an encoder, imported vectors or imported scores; and any column that it groups by"
          empty_without: [&scored scores or imported_scores]
        score_by_country: {+meta: {empty_without: [*scored, catalog.country]}}
        score_by_region: {+meta: {empty_without: [*scored, catalog.region]}}
        score_by_quartile: &scored_incomes {+meta: {empty_without: [*scored, catalog.income]}}
        score_by_range: *scored_incomes
        income_correlation:
          +meta:
            needs: "incomes, and a model that gives scores"
            empty_without: [income_correlation]
        subjective_scores: {+meta: {needs: "subjective topics, and a model that scores them"}}
      recall:
        +meta:
          dagster: {group: paper}
          needs: &every_topic >-
            a model that scores every image for every topic, as an encoder or imported vectors do;
            and any column that it groups by
          empty_without: [scores]
        recall_by_country: {+meta: {empty_without: [scores, catalog.country]}}
        recall_by_region: {+meta: {empty_without: [scores, catalog.region]}}
        recall_by_quartile: &ranked_incomes {+meta: {empty_without: [scores, catalog.income]}}
        recall_by_topic_quartile: *ranked_incomes
        topic_spread: *ranked_incomes
      accuracy:
        +meta:
          dagster: {group: paper}
          needs: a model that ranks or predicts labels; and any column that it groups by
          empty_without: [&labelling scores or probabilities or imported_predictions or answers]
        accuracy_by_country: {+meta: {empty_without: [*labelling, catalog.country]}}
        accuracy_by_region: {+meta: {empty_without: [*labelling, catalog.region]}}
        accuracy_by_quartile: {+meta: {empty_without: [*labelling, catalog.income]}}
        accuracy_extremes:
          +meta: {empty_without: [*labelling, catalog.income or catalog.country or catalog.region]}
        label_ranks: {+meta: {needs: *every_topic, empty_without: [scores or probabilities]}}
      gaps:
        +meta:
          dagster: {group: paper}
          needs: "incomes, and scores for each topic, as an encoder or imported vectors give"
          empty_without: [catalog.income]
        income_gaps: {+meta: {needs: "incomes, and a model that gives scores"}}
        model_comparisons: &two_encoders
          +meta: {needs: "incomes, and two models or prompts that score every topic"}
        quartile_comparisons: *two_encoders
        leaderboard: {+meta: {needs: a metric other than score, empty_without: []}}
      appearance:
        +meta:
          dagster: {group: paper}
          needs: "image vectors and countries; for diversity and topic names, the topic model too"
          empty_without: [scores, catalog.country]
    own: {+meta: {is_published: true, dagster: {group: own_models}}}  # from HOME/models

# An audit runs the tests that its input can fail, the user's own, and those of the intervals, which
# say so themselves. The others depend on the SQL alone, so gaplens's test suite runs them instead,
# on each audit that it builds.
data_tests:
  gaplens:
    +meta: {is_left_to_the_suite: true}
    intermediate:
      entrance: &in_audits {+meta: {is_left_to_the_suite: false}}
    own: *in_audits

seeds:
  gaplens:
    +meta: {dagster: {group: preparation}}
