models:
  - name: open_questions
    description: One row per evaluated open question.
    config: &needs {meta: {empty_without: [given_questions]}}
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - &id {name: image_id, data_type: varchar, description: "The question's id."}
      - {name: question, data_type: varchar, description: As in the catalog; null if it has none.}
      - name: reference_answers
        data_type: "varchar[]"
        description: The distinct answers that count as right, as they were typed.

  - name: open_answers
    description: One row per model and evaluated open question that it has a result for.
    config: *needs
    data_tests:
      - one_row_per: {arguments: {keys: [model, image_id]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - *id
      - {name: answer, data_type: varchar, description: "The model's own words."}
      - name: normalised
        data_type: varchar
        description: >
          The form in which it is compared with the references. Null where it is blank, refused or
          cut off.
      - {name: exact_match, data_type: boolean, description: True when it equals a reference.}
      - name: contains
        data_type: boolean
        description: "True when it has all the words of some reference, together and in order."

  - name: open_answer_lead
    description: >
      One row that says which of `exact_match` and `contains` leads, and why. There is none if
      another metric leads.
    config: *needs
    columns:
      - {name: metric, data_type: varchar, description: The lead metric.}
      - {name: model, data_type: varchar, description: The model with the largest `longer_share`.}
      - name: longer_share
        data_type: double
        description: >
          Of that model's answers that contain a reference, the share that do not equal one. Above
          a tenth, `contains` leads unless the settings name a metric.
      - {name: reason, data_type: varchar, description: The same in words.}
