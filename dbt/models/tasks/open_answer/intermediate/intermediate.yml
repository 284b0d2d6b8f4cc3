models:
  - name: int_normalised_texts
    description: >
      One row per distinct reference or answer, in the form in which the two are compared: in lower
      case, without articles and punctuation, and with digits for the number words up to 99.
    config:
      meta: {dagster: {group: preparation}, is_published: false}
    data_tests:
      - one_row_per: {arguments: {keys: [typed]}}
    columns:
      - {name: typed, description: The text as it was given.}
      - {name: normalised, description: "Its words, with one space between them. It is never empty."}
      - {name: all_words, description: "The same, but with its articles and number words."}

  - name: int_answer_matches
    description: One row per model and evaluated open question that it has a result for.
    config:
      contract: {enforced: true}
      meta: {dagster: {group: preparation}, is_published: false, empty_without: [given_questions]}
    data_tests:
      - one_row_per: {arguments: {keys: [model, image_id]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: image_id, data_type: varchar, description: "The question's id."}
      - {name: exact_match, data_type: boolean, description: "As in `open_answers`."}
      - {name: contains, data_type: boolean, description: "As in `open_answers`."}
