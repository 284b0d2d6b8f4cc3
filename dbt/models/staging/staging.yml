models:
  - name: stg_catalog
    description: One row per catalog row.
    columns:
      - {name: catalog_row, description: Position over all catalog files.}
      - &image_id {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: file, description: "The catalog file's name."}
      - name: file_row
        description: "The row in that file, counted as an editor or spreadsheet does."
      - {name: country, description: '{{ doc("country") }}'}
      - {name: region, description: '{{ doc("region") }}'}
      - {name: place, description: "The catalog's cluster or household, as typed."}
      - {name: income, description: '{{ doc("income") }}'}
      - {name: person_1, description: "In a pair, the first person."}
      - {name: person_2, description: "In a pair, the second person."}
      - {name: sample_weight, description: '{{ doc("sample_weight") }}'}

  - name: stg_scores
    description: >
      One row per model, prompt, admitted image and topic. It stays a view, since it is the only
      large relation: ten million rows a prompt for Dollar Street.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - *image_id
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: score, description: '{{ doc("score") }}'}

  - name: stg_settings
    description: "The one row of settings, read through the `setting` macro."
    config: {tags: entrance, contract: {enforced: true}, meta: {is_published: false}}
    columns:
      - {name: ranking_metric, data_type: varchar, description: "`metric` under [analysis]."}
      - name: preferred_metric
        data_type: varchar
        description: The metric that ranks models where the user names none.
      - name: ranking_dimension
        data_type: varchar
        description: "The dimension that ranks models, where one is set."
      - {name: positive, data_type: varchar, description: The label that counts as yes.}
      - name: cluster_noun
        data_type: varchar
        description: "What a cluster is called: household, cluster, or image where there are none."
      - {name: unit_noun, data_type: varchar, description: "What a unit is called, such as image."}
      - {name: catalog_hash, data_type: varchar, description: SHA-256 of what the catalog says.}
      - {name: weight_column, data_type: varchar, description: '{{ doc("weight_column") }}'}
      - {name: min_clusters, data_type: bigint, description: "As under [analysis]."}
      - {name: tolerance, data_type: double, description: "As under [analysis], or null."}
      - {name: score_threshold, data_type: double, description: "As under [analysis]."}
      - {name: false_discovery_rate, data_type: double, description: "As under [analysis]."}
      - {name: topic_similarity_threshold, data_type: double, description: "As under [analysis]."}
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
