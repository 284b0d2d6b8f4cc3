sources:
  - name: published
    description: What gaplens writes into the warehouse as it publishes it, after dbt has run.
    tables:
      - name: findings
        description: >
          One row per sentence that answers one of the report's questions: up to three for each
          question and model. They are about its default prompt and lead metric, in the dimension
          that shows a gap. The section `inputs` has what was counted, and every warning.
        columns:
          - name: section
            data_type: varchar
            description: >
              The question, as the page's links name it: answer, requirements, models, who, surely,
              curves, slices, what, why, conditions, data, next, trend or inputs.
          - {name: position, data_type: bigint, description: "Place in reading order, from 1."}
          - {name: sentence, data_type: varchar, description: The finding.}
          - {name: source, data_type: varchar, description: The table whose rows back it.}
          - {name: model, data_type: varchar, description: The model; null for the whole audit.}
          - {name: prompt, data_type: varchar, description: Its prompt; null for the whole audit.}
          - {name: metric, data_type: varchar, description: "The metric, if it is about one."}
          - {name: dimension, data_type: varchar, description: "The dimension, if it is about one."}
          - name: is_open
            data_type: boolean
            description: True where the sentence says that something is not known.
      - name: table_status
        description: "One row per table of the warehouse, with its rows and what it needs to have any."
        columns:
          - {name: table_name, data_type: varchar, description: The table.}
          - {name: rows, data_type: bigint, description: How many rows it has.}
          - name: needs
            data_type: varchar
            description: What an audit must have to fill it; null where every audit does.
