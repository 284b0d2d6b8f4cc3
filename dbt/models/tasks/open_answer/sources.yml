sources:
  - name: parquet
    meta:
      external_location: "read_parquet('../sources/{name}.parquet')"
    tables:
      - name: given_questions
        description: One row per usable catalog row of an audit of open answers.
        meta: {dagster: {asset_key: [given_questions]}}
        columns:
          - {name: image_id, data_type: varchar, description: "The question's id."}
          - {name: question, data_type: varchar, description: As in the catalog; null if it has none.}
          - name: reference_answers
            data_type: "varchar[]"
            description: The distinct answers that count as right, as they were typed.
