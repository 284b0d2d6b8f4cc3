models:
  - name: audit_notes
    description: "One row per warning about the input, or about what it could not support."
    data_tests:
      - not_null: {arguments: {column_name: note}}
    columns:
      - {name: note, data_type: varchar, description: The warning.}

  - name: audit_settings
    description: "One row per setting, with the value that this audit used."
    data_tests:
      - one_row_per: {arguments: {keys: [setting]}}
    columns:
      - {name: setting, data_type: varchar, description: Its section and name.}
      - {name: value, data_type: varchar, description: As JSON.}

  - name: models
    description: "One row per model: its source and revision."
    data_tests:
      - one_row_per: {arguments: {keys: [model]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: kind, data_type: varchar, description: What the model was given as.}
      - {name: source, data_type: varchar, description: Where it came from.}
      - name: revision
        data_type: varchar
        description: "A hub commit, a hash of its files, or the name of a set of results."
      - name: device
        data_type: varchar
        description: >
          What made an encoder's image vectors, even if they came from the cache: cpu, cuda, mps, or
          unknown for a cache of an earlier release. Several are joined by commas. Null for other
          kinds of model.
      - name: precision
        data_type: varchar
        description: "Likewise their type: float32, bfloat16, float16, int8 or unknown."
      - name: given_text
        data_type: varchar
        description: >
          What the audit puts to it in words: `prompts`, a `question`, or null for neither.

  - name: prompt_texts
    description: "One row per prompt, topic and text given to the models."
    data_tests:
      - not_null: {arguments: {column_name: text}}
    columns:
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - {name: text, data_type: varchar, description: As the model gets it.}

  - name: prompts
    description: One row per prompt and template.
    data_tests:
      - not_null: {arguments: {column_name: template}}
    columns:
      - *prompt
      - name: template
        data_type: varchar
        description: "The text, with {topic} where the topic goes."
      - name: topics_file
        data_type: varchar
        description: "The file that rewords topics, if any."

  - name: label_notes
    description: One row per note of `audit_notes` on the metrics that go by label.
    columns:
      - {name: note, description: The note.}
