models:
  - name: comparisons
    description: >
      One row per ordered pair of models or prompts, metric and level: the paired difference, on the
      units that both have a result for. The level `(worst)` sets each one's worst level against the
      other's. A signed error, such as `calibration_bias`, is compared by its distance from zero.
      {{ doc("paired_method") }}
    data_tests:
      - sound_interval: {arguments: {column_name: difference}}
    columns:
      - {name: baseline_model, data_type: varchar, description: The model compared against.}
      - {name: baseline_prompt, data_type: varchar, description: Its prompt.}
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &metric {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: baseline, data_type: double, description: "The baseline's figure."}
      - {name: candidate, data_type: double, description: "The figure of `model`."}
      - {name: difference, data_type: double, description: Candidate minus baseline.}
      - &ci_low {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: verdict
        data_type: varchar
        description: >
          Of the candidate: better or worse where the interval leaves out zero, else cannot tell.
      - &is_thin_evidence
        name: is_thin_evidence
        data_type: boolean
        description: '{{ doc("is_thin_evidence") }}'
      - &label {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - name: gate_ci_low
        data_type: double
        description: >
          Lower end of the interval that `--rule every` reads. Its end toward a loss allows for
          losses that are rare and heaped. Its other end holds for all of the dimension's levels and
          the whole dataset at once. Null for `(worst)`.
      - {name: gate_ci_high, data_type: double, description: Upper end of that interval.}
      - name: error_ratio
        data_type: double
        description: >
          For a rate, the candidate's errors over the baseline's; null where the baseline has none,
          and for thin evidence.
      - name: ratio_ci_low
        data_type: double
        description: >
          Lower end of that ratio's paired 95% interval. A level's holds for all levels and the
          whole dataset at once.
      - name: ratio_ci_high
        data_type: double
        description: "Its upper end; null where the baseline has no error, so that there is none."
      - name: standard_error
        data_type: double
        description: "Of the paired difference. Null for `(worst)`, and for thin evidence."
      - name: degrees
        data_type: bigint
        description: "The degrees of freedom of the interval. Null for `(worst)`."
      - name: is_sure
        data_type: boolean
        description: >
          True where the verdict survives a correction for the number of pairs of models and, in a
          level, for all levels and judged metrics too. False for `(worst)`.

  - name: disparities
    description: >
      One row per model, prompt, metric and dimension, with its worst and best level. Thin levels
      and `(missing)` are never either. {{ doc("difference_method") }} Bonferroni's correction makes
      those intervals hold for all pairs of levels at once.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, dimension]}}
    columns:
      - *model
      - *prompt
      - *metric
      - *dimension
      - name: worst_level
        data_type: varchar
        description: "The level served worst; null where all tie, or fewer than two are solid."
      - name: best_level
        data_type: varchar
        description: The level served best; null when the worst is.
      - {name: worst, data_type: double, description: "The worst level's estimate."}
      - {name: best, data_type: double, description: "The best level's estimate."}
      - name: gap
        data_type: double
        description: >
          From the lowest level to the highest. It runs high, since they are picked after the fact.
      - name: ci_low
        data_type: double
        description: >
          Lower end of a 95% interval for the widest true difference, which holds for all pairs of
          levels at once.
      - *ci_high
      - name: ratio
        data_type: double
        description: The lower of the two over the higher; null where one is, or could be, negative.
      - name: verdict
        data_type: varchar
        description: "differs where `ci_low` is above zero, else cannot tell."
      - name: surely_worse_level
        data_type: varchar
        description: "Where it differs, the worse level of the pair that shows so most surely."
      - {name: surely_better_level, data_type: varchar, description: The better level of that pair.}
      - {name: levels_compared, data_type: bigint, description: Solid levels.}
      - {name: thin_levels, data_type: bigint, description: Levels left out as thin evidence.}

  - name: estimates
    description: >
      One row per model, prompt, metric and level: its figure, with an interval.
      {{ doc("interval_method") }}
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, dimension, level]}}
      - sound_interval: {arguments: {column_name: estimate}}
    columns:
      - *model
      - *prompt
      - *metric
      - *dimension
      - *level
      - &observations
        name: observations
        data_type: bigint
        description: '{{ doc("observations") }}'
      - &clusters {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - &estimate {name: estimate, data_type: double, description: '{{ doc("estimate") }}'}
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *label
      - {name: effective_size, data_type: double, description: '{{ doc("effective_size") }}'}

  - name: model_metrics
    description: "One row per model, prompt and metric that it has outcomes of."
    columns:
      - *model
      - *prompt
      - *metric
      - *observations
      - {name: images, data_type: bigint, description: Images with a value.}
      - name: images_by_topic
        data_type: bigint
        description: >
          Those with a value that is one topic's own. Only they count in figures by topic.
      - name: is_rate
        data_type: boolean
        description: "True when values run from 0 to 1, as shares do."
      - {name: direction, data_type: varchar, description: '{{ doc("direction") }}'}
      - {name: wording, data_type: varchar, description: "The metric's name in prose."}
      - {name: unit, data_type: varchar, description: '{{ doc("metric_unit") }}'}
      - name: is_comparable
        data_type: boolean
        description: False for a metric that cannot rank models.
      - name: needs_asking
        data_type: boolean
        description: True for a metric that ranks and gates only when it is named.
      - {name: caveat, data_type: varchar, description: What a model card must say beside it.}
      - name: own_sql_digest
        data_type: varchar
        description: For a metric from HOME/models, a hash of the SQL that it is made by.
      - name: position
        data_type: bigint
        description: Place among the metrics. The first ranks the models.
      - name: is_lead
        data_type: boolean
        description: "True for the model's first metric, which its headline gives."
      - {name: aggregation, data_type: varchar, description: '{{ doc("aggregation") }}'}
      - {name: positive, data_type: varchar, description: '{{ doc("metric_positive") }}'}
      - name: moves_with_prevalence
        data_type: boolean
        description: '{{ doc("moves_with_prevalence") }}'
      - name: is_built_in
        data_type: boolean
        description: "False for a metric of the user's, from a file of outcomes or HOME/models."
      - name: is_mean_of_outcomes
        data_type: boolean
        description: >
          True where a figure is the mean of its rows in `outcomes`, so that causes can split it.
      - name: is_replicate
        data_type: boolean
        description: "True for a run of a recipe. It is neither ranked nor compared: the recipe is."
      - name: is_judged
        data_type: boolean
        description: >
          True for the metrics that the answer and the gate cover: the lead one, those that it can
          hide, and the user's own.
      - name: tolerance
        data_type: double
        description: "The smallest difference that matters: as set under [analysis], or the default."
      - name: default_tolerance
        data_type: double
        description: >
          0.02 for a rate. For any other metric, a tenth of the standard deviation of the model's
          values.
      - {name: counts_each_topic, data_type: boolean, description: '{{ doc("counts_each_topic") }}'}

  - name: outcomes
    description: >
      One row per model, prompt, metric and observation: an image, or a labelled pair where that is
      the metric's unit.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, image_id, topic]}}
    columns:
      - *model
      - *prompt
      - *metric
      - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - name: topic
        data_type: varchar
        description: '{{ doc("own_topic") }}'
      - {name: value, data_type: double, description: '{{ doc("value") }}'}

  - name: predictions
    description: "One row per model that predicts, prompt and evaluated image."
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id]}}
    columns:
      - *model
      - *prompt
      - *image_id
      - name: predicted
        data_type: varchar
        description: "The label that the model gave; null where it gave none, or topics tie."
      - name: is_correct
        data_type: boolean
        description: "True when that is one of the image's labels; null for a tie."
      - {name: answer, data_type: varchar, description: "A generative model's own words."}

  - name: option_probabilities
    description: >
      One row per generative model with `constrained = true`, evaluated image and option of its
      question. An answer that came without probabilities has no rows.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, image_id, topic]}}
    columns:
      - *model
      - *prompt
      - *image_id
      - {name: topic, data_type: varchar, description: The option.}
      - name: probability
        data_type: double
        description: "That of the option's letter among the letters. An image's add up to 1."
      - {name: is_label, data_type: boolean, description: True for the right option.}

  - name: rankings
    description: >
      One row per model and prompt that has the ranking metric, by its worst level of the lead
      dimension. Ties go to the next metric. `comparisons` says which leads are real.
    columns:
      - {name: rank, data_type: bigint, description: "1 for the best."}
      - *model
      - *prompt
      - *metric
      - name: dimension
        data_type: varchar
        description: "The lead dimension, or `overall` where all its levels are thin."
      - {name: worst_level, data_type: varchar, description: The level served worst.}
      - name: worst
        data_type: double
        description: "Its estimate, to which the interval belongs."
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - {name: overall, data_type: double, description: The estimate over all images.}
      - *label

  - name: topic_estimates
    description: >
      One row per model, prompt, metric, level and topic, from the values that are the topic's own.
      `model_metrics` says how many images have any. {{ doc("interval_method") }}
    data_tests:
      - sound_interval: {arguments: {column_name: estimate}}
    columns:
      - *model
      - *prompt
      - *metric
      - *dimension
      - *level
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - *observations
      - *clusters
      - *estimate
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - *label
      - name: prevalence
        data_type: double
        description: "The share of the level that has the label, where `prevalences` has it."
      - {name: effective_size, data_type: double, description: '{{ doc("effective_size") }}'}

  - name: worst_levels
    description: >
      One row per model, prompt, metric that can rank models, and dimension, with the level that the
      model serves worst. `(missing)` and thin levels are passed over, unless a level is thin because
      the model lacks most of its results.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, metric, dimension]}}
    columns:
      - *model
      - *prompt
      - *metric
      - *dimension
      - *level
      - *label
      - name: estimate
        data_type: double
        description: The level's figure, on the results that the model has; null where it has none.
      - *ci_low
      - *ci_high
      - *is_thin_evidence
      - name: missing_share
        data_type: double
        description: The share of the level's images that the model has no result for.
      - name: merit
        data_type: double
        description: >
          What levels and models are ranked by, where more is better. In a rate, a missing result
          counts as an error. In any other metric, a level that lacks half of its results comes last.

  - name: chance_baselines
    description: >
      One row per model and prompt: its overall figure beside that of a blind guess, in its first
      metric that has one.
    config: {meta: {needs: "a model that predicts labels, scores them or matches pairs"}}
    columns:
      - *model
      - *prompt
      - *metric
      - {name: estimate, data_type: double, description: "The model's figure over all images."}
      - *ci_low
      - *ci_high
      - {name: chance, data_type: double, description: What a blind guess gets.}
      - name: verdict
        data_type: varchar
        description: >
          `better` or `worse` where the interval leaves out `chance`. Otherwise `no better` where
          the figure is at most a tenth of the way from chance to perfect, `may be no better` where
          it is under half of the way, and else `cannot tell`.
