sources:
  - name: parquet
    description: Files that the Python assets write for dbt.
    meta:
      external_location: "read_parquet('../sources/{name}.parquet')"
    tables:
      - name: catalog
        description: "One row per row of the user's catalog files, usable or not."
        meta: {dagster: {asset_key: [catalog]}}
        columns:
          - &catalog_row
            name: catalog_row
            data_type: bigint
            description: "Position over all catalog files, from 0."
          - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
          - {name: file, data_type: varchar, description: "The catalog file's name."}
          - name: file_row
            data_type: bigint
            description: "The row in that file, counted as an editor or spreadsheet does."
          - &country {name: country, data_type: varchar, description: '{{ doc("country") }}'}
          - {name: region, data_type: varchar, description: '{{ doc("region") }}'}
          - name: place
            data_type: varchar
            description: "The catalog's cluster or household, as typed."
          - {name: income, data_type: double, description: '{{ doc("income") }}'}
          - {name: person_1, data_type: varchar, description: "In a pair, the first person."}
          - {name: person_2, data_type: varchar, description: "In a pair, the second person."}
          - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
      - name: labels
        description: "One row per image and topic, trimmed and in lower case."
        meta: {dagster: {asset_key: [labels]}}
        columns:
          - *image_id
          - &topic {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - name: unknown_labels
        description: "One row per image and topic of which the catalog cannot say yes or no."
        meta: {dagster: {asset_key: [unknown_labels]}}
        columns:
          - *image_id
          - *topic
      - name: settings
        description: "One row, with the settings that SQL needs."
        meta: {dagster: {asset_key: [settings]}}
        columns:
          - {name: ranking_metric, data_type: varchar, description: "`metric` under [analysis]."}
          - {name: weight_column, data_type: varchar, description: '{{ doc("weight_column") }}'}
          - name: preferred_metric
            data_type: varchar
            description: The metric that ranks models where the user names none.
          - name: ranking_dimension
            data_type: varchar
            description: "The dimension that ranks models, where one is set."
          - {name: positive, data_type: varchar, description: The label that counts as yes.}
          - name: cluster_noun
            data_type: varchar
            description: >
              What a cluster is called: household, cluster, or image where there are none.
          - name: unit_noun
            data_type: varchar
            description: "What a unit is called, such as image."
          - {name: catalog_hash, data_type: varchar, description: SHA-256 of what the catalog says.}
          - {name: min_clusters, data_type: bigint, description: "As under [analysis]."}
          - {name: tolerance, data_type: double, description: "As under [analysis], or null."}
          - {name: score_threshold, data_type: double, description: "As under [analysis]."}
          - {name: false_discovery_rate, data_type: double, description: "As under [analysis]."}
          - name: topic_similarity_threshold
            data_type: double
            description: "As under [analysis]."
          - name: do_clusters_span_countries
            data_type: boolean
            description: "False for households, which are named within a country."
          - name: drops_subjective_topics
            data_type: boolean
            description: "Whether the paper's subjective topics are left out."
          - name: extra_subjective_topics
            data_type: "varchar[]"
            description: "The user's additions to the seed."
          - name: listed_topics
            data_type: "varchar[]"
            description: "The classes that the dataset itself lists."
          - name: reviewers
            data_type: "varchar[]"
            description: The models that have image vectors; null where none has.
          - name: distorted_metrics
            data_type: "varchar[]"
            description: Those that this dataset distorts, which are judged only if they lead.
          - {name: task, data_type: varchar, description: "As under [dataset]."}
          - name: task_metrics
            data_type: "varchar[]"
            description: The only built-in metrics that the task has. Empty for all.
          - {name: max_ratio, data_type: double, description: "As under [analysis]."}
          - name: is_multi_label
            data_type: boolean
            description: True where each topic is a yes-or-no question of its own.
          - {name: has_det_curves, data_type: boolean, description: True if the task draws them.}
          - name: wordings
            data_type: "map(varchar, varchar)"
            description: "The names that [metrics] gives to metrics."
          - {name: is_synthetic, data_type: boolean, description: True for made-up data.}
          - {name: is_sample, data_type: boolean, description: True when only a sample is audited.}
      - name: axes
        description: "One row per axis, which is a column that a dimension is made of."
        meta: {dagster: {asset_key: [axes]}}
        columns:
          - &axis
            name: axis
            data_type: varchar
            description: "A group that is one column, or a column of an intersection."
          - name: measure
            data_type: varchar
            description: What it measures of the photos; null for a column of the catalog.
          - {name: is_built_in, data_type: boolean, description: Whether it needs no setting.}
          - {name: bins, data_type: bigint, description: How many bins; null for a column of names.}
          - name: cuts
            data_type: "double[]"
            description: "The user's cut points; null for quantiles."
          - {name: names, data_type: "varchar[]", description: "The user's names for the bins."}
          - name: level_order
            data_type: "varchar[]"
            description: "The user's order of the levels."
          - {name: low_end, data_type: varchar, description: "What a measure's first bin is called."}
          - {name: high_end, data_type: varchar, description: "What a measure's last bin is called."}
      - name: attributes
        description: "One row per catalog row and axis, with a text, a number or neither."
        meta: {dagster: {asset_key: [attributes]}}
        columns:
          - *catalog_row
          - *axis
          - {name: text, data_type: varchar, description: The value of a column of names.}
          - {name: number, data_type: double, description: The value of a binned column.}
      - name: measured_quality
        description: One row per catalog row whose photo has been measured, and measure.
        meta: {dagster: {asset_key: [measured_quality]}}
        columns:
          - *catalog_row
          - {name: measure, data_type: varchar, description: A column of `photo_quality`.}
          - {name: number, data_type: double, description: Its value.}
      - name: dimension_parts
        description: One row per dimension and axis that it is made of.
        meta: {dagster: {asset_key: [dimension_parts]}}
        columns:
          - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
          - &position
            name: position
            data_type: bigint
            description: "Place in the order in which these are shown, from 1."
          - name: is_built_in
            data_type: boolean
            description: True for a dimension that the catalog gives with no setting.
          - name: reference
            data_type: varchar
            description: "The level that the others are set against, if the user names one."
          - {name: parts, data_type: bigint, description: How many axes the dimension has.}
          - {name: part, data_type: bigint, description: "The axis's place among them."}
          - *axis
      - name: photo_copies
        description: One row per image that has no cluster, and shows the same photo as another.
        meta: {dagster: {asset_key: [photo_copies]}}
        columns:
          - *image_id
          - {name: first_id, data_type: varchar, description: The lowest id of that photo's images.}
      - name: rejected_rows
        description: "One row per catalog row that no model scores, with the reason."
        meta: {dagster: {asset_key: [rejected_rows]}}
        columns:
          - *catalog_row
          - &category
            name: category
            data_type: varchar
            description: The kind of reason why the row is not evaluated.
          - &reason
            name: reason
            data_type: varchar
            description: "Why the row is not evaluated, in words."
      - name: absent_results
        description: One row per model and evaluated image that it has no result for.
        meta: {dagster: {asset_key: [absent_results]}}
        columns:
          - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - *image_id
          - {name: reason, data_type: varchar, description: "Why it has none, in words."}
      - name: imported_scores
        description: One row per image for each model that was given as one score per image.
        meta: {dagster: {asset_key: [imported_scores]}}
        columns:
          - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - *image_id
          - {name: score, data_type: double, description: As the user gave it.}
      - name: imported_predictions
        description: One row per image for each model that was given as predictions.
        meta: {dagster: {asset_key: [imported_predictions]}}
        columns:
          - *model
          - *image_id
          - &predicted
            name: predicted
            data_type: varchar
            description: "The label that the model gave; null where it gave none, or topics tie."
          - name: is_among_topics
            data_type: boolean
            description: False where the model chose among more than the audit's topics.
          - name: is_among_classes
            data_type: boolean
            description: True where it chose among classes of its own.
      - name: class_ranks
        description: "One row per model and image, where it scores other classes than the topics."
        meta: {dagster: {asset_key: [class_ranks]}}
        columns:
          - *model
          - *image_id
          - name: label_rank
            data_type: bigint
            description: One more than the classes above the best class of the image's labels.
          - {name: tied_classes, data_type: bigint, description: The classes with just its score.}
          - {name: tied_labels, data_type: bigint, description: Those of them that are right.}
          - {name: classes, data_type: bigint, description: How many the model has.}
      - name: unnamed_topics
        description: One row per topic and model that has no class for it.
        meta: {dagster: {asset_key: [unnamed_topics]}}
        columns:
          - *topic
          - *model
      - name: probabilities
        description: "One row per model, image and topic, for the models that give no vectors."
        meta: {dagster: {asset_key: [probabilities]}}
        columns:
          - *model
          - *image_id
          - *topic
          - {name: score, data_type: double, description: "A probability, a logit or any score."}
          - name: is_probability
            data_type: boolean
            description: False for all of a model's rows where they are logits or other scores.
      - name: given_thresholds
        description: "One row per model with a `threshold` and topic."
        meta: {dagster: {asset_key: [given_thresholds]}}
        columns:
          - *model
          - *topic
          - {name: threshold, data_type: double, description: Null where a rate sets it.}
          - {name: target_metric, data_type: varchar, description: The rate that sets it.}
          - {name: target, data_type: double, description: The value that this rate is to reach.}
          - name: is_distance
            data_type: boolean
            description: "True where the model's scores, and `threshold`, are negated distances."
      - name: given_replicates
        description: One row per recipe and model that is a run of it.
        meta: {dagster: {asset_key: [given_replicates]}}
        columns:
          - *model
          - {name: run, data_type: varchar, description: The model that is one of its runs.}
      - name: imported_outcomes
        description: "One row per model, image and metric of the user's own, and any label."
        meta: {dagster: {asset_key: [imported_outcomes]}}
        columns:
          - *model
          - *image_id
          - {name: topic, data_type: varchar, description: "The label, if the file has several."}
          - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
          - {name: value, data_type: double, description: '{{ doc("value") }}'}
          - {name: direction, data_type: varchar, description: '{{ doc("direction") }}'}
          - *position
      - name: questions
        description: "One row per labelled image, where multiple-choice questions are asked."
        meta: {dagster: {asset_key: [questions]}}
        columns:
          - *image_id
          - {name: options, data_type: "varchar[]", description: "The topics offered, in order."}
      - name: answers
        description: >
          One row per generative model and question, with an answer or the reason for its lack.
        meta: {dagster: {asset_key: [answers]}}
        columns:
          - *model
          - *image_id
          - {name: answer, data_type: varchar, description: "A generative model's own words."}
          - *predicted
          - *category
          - *reason
          - name: probabilities
            data_type: "struct(topic varchar, probability double)[]"
            description: "Of each option, where the answer was constrained and came with them."
      - name: scores
        description: "The full matrix, one row per model, prompt, admitted image and topic."
        meta:
          external_location: "read_parquet('../../parquet/scores/*.parquet')"
          dagster: {asset_key: [scores]}
        columns:
          - *model
          - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
          - *image_id
          - *topic
          - {name: score, data_type: float, description: '{{ doc("score") }}'}

  - name: analysis
    description: "What Python computes from dbt's tables. The exposures show which it reads."
    meta:
      external_location: "read_parquet('../sources/tables/{name}.parquet')"
    tables:
      - name: income_correlation
        description: >
          One row per model, prompt and unit (image or household): Spearman's rho of score with
          income.
        meta: {dagster: {asset_key: [computed, income_correlation]}}
        columns:
          - *model
          - *prompt
          - {name: unit, data_type: varchar, description: "What is correlated: image or household."}
          - name: rho
            data_type: double
            description: "Spearman's rho; null where incomes or scores do not vary."
          - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
          - {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
          - {name: observations, data_type: bigint, description: Images or households.}
          - &households
            name: households
            data_type: bigint
            description: '{{ doc("households") }}'
          - name: is_thin_evidence
            data_type: boolean
            description: '{{ doc("is_thin_evidence") }}'
      - name: topic_similarity
        description: "One row per pair of topics: the sentence-embedding cosine of their names."
        meta: {dagster: {asset_key: [computed, topic_similarity]}}
        columns:
          - *topic
          - &other_topic {name: other_topic, data_type: varchar, description: "The other's topic."}
          - &similarity {name: similarity, data_type: double, description: Cosine of the two.}
      - name: cell_vectors
        description: >
          One row per model and cell (topic, country, quartile): the mean of its images' unit
          vectors.
        meta: {dagster: {asset_key: [computed, cell_vectors]}}
        columns:
          - *model
          - *prompt
          - *topic
          - *country
          - &quartile {name: quartile, data_type: varchar, description: '{{ doc("quartile") }}'}
          - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
          - *households
          - {name: example_image_id, data_type: varchar, description: One image of the cell.}
          - name: embedding
            data_type: "float[]"
            description: "The mean of its images' unit vectors."
      - name: visual_analogies
        description: >
          One row per model, cell and rank: its ten nearest cells among those that share no photo
          with it.
        meta: {dagster: {asset_key: [computed, visual_analogies]}}
        columns:
          - *model
          - *prompt
          - *topic
          - *country
          - *quartile
          - {name: rank, data_type: bigint, description: "1 for the nearest."}
          - {name: neighbor_topic, data_type: varchar, description: "The neighbour's topic."}
          - {name: neighbor_country, data_type: varchar, description: "The neighbour's country."}
          - {name: neighbor_quartile, data_type: varchar, description: "The neighbour's quartile."}
          - *similarity
      - name: cell_similarity
        description: >
          One row per model and pair of cells of the topics and countries chosen under [report]:
          their cosine.
        meta: {dagster: {asset_key: [computed, cell_similarity]}}
        columns:
          - *model
          - *prompt
          - *topic
          - *country
          - *quartile
          - *other_topic
          - &other_country
            name: other_country
            data_type: varchar
            description: "The other cell's country."
          - &other_quartile
            name: other_quartile
            data_type: varchar
            description: "The other cell's quartile."
          - *similarity
      - name: country_similarity
        description: "One row per model and pair of (country, quartile) cells: their cosine."
        meta: {dagster: {asset_key: [computed, country_similarity]}}
        columns:
          - *model
          - *prompt
          - *country
          - *quartile
          - *other_country
          - *other_quartile
          - *similarity
