sources:
  - name: provenance
    description: "What went into the audit, as Python read it."
    meta:
      external_location: "read_parquet('../sources/tables/{name}.parquet')"
    tables:
      - name: models
        description: "One row per model: its source and revision."
        meta: {dagster: {asset_key: [computed, models]}}
        columns:
          - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - {name: kind, data_type: varchar, description: What the model was given as.}
          - {name: source, data_type: varchar, description: Where it came from.}
          - name: revision
            data_type: varchar
            description: "A hub commit, or a hash of its files."
          - {name: device, data_type: varchar, description: What made its image vectors.}
          - {name: precision, data_type: varchar, description: The type in which they were made.}
          - {name: given_text, data_type: varchar, description: "`prompts`, `question` or null."}
      - name: prompts
        description: One row per prompt and template.
        meta: {dagster: {asset_key: [computed, prompts]}}
        columns:
          - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
          - name: template
            data_type: varchar
            description: "The text, with {topic} where the topic goes."
          - name: topics_file
            data_type: varchar
            description: "The file that rewords topics, if any."
      - name: prompt_texts
        description: "One row per prompt, topic and text given to the models."
        meta: {dagster: {asset_key: [computed, prompt_texts]}}
        columns:
          - *prompt
          - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
          - {name: text, data_type: varchar, description: As the model gets it.}
      - name: audit_settings
        description: "One row per setting, with the value that this audit used."
        meta: {dagster: {asset_key: [computed, audit_settings]}}
        columns:
          - {name: setting, data_type: varchar, description: Its section and name.}
          - {name: value, data_type: varchar, description: As JSON.}
      - name: input_notes
        description: One row per warning from reading the input.
        meta: {dagster: {asset_key: [computed, input_notes]}}
        columns:
          - {name: note, data_type: varchar, description: The warning.}
