models:
  - name: int_labels
    description: One row per image and label, marked if the label is subjective.
    data_tests:
      - one_row_per: {arguments: {keys: [image_id, topic]}}
  - name: int_catalog_rows
    description: One row per catalog row, with its household and, unless it is evaluated, why not.
  - name: int_label_scores
    description: One row per model, prompt, admitted image and label, subjective ones included.
  - name: int_quartile_figures
    description: One row per model, prompt, metric and quartile, to treat all metrics alike.
  - name: int_gap_outcomes
    description: One weighted row per model, prompt, metric and labelled pair of the poor and rich.
  - name: int_topic_gaps
    description: One row per model, prompt and topic. Python adds the tests to make `gap_by_topic`.
  - name: int_household_recall
    description: One row per model, prompt, quartile and household, which Python resamples.

unit_tests:
  - name: subjective_topics_are_the_seed_and_the_users
    model: int_labels
    given:
      - {input: ref('subjective_topics'), rows: [{topic: idols}]}
      - input: ref('stg_settings')
        format: sql
        rows: select true as drops_subjective_topics, ['visit'] as extra_subjective_topics
      - input: source('parquet', 'labels')
        format: sql
        rows: select 'a' as image_id, unnest(['bed', 'idols', 'visit']) as topic
    expect:
      rows:
        - {topic: bed, is_subjective: false}
        - {topic: idols, is_subjective: true}
        - {topic: visit, is_subjective: true}
