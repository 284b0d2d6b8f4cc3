models:
  - name: int_catalog_rows
    description: "One row per catalog row, with its cluster and, unless it is evaluated, why not."
    data_tests:
      - one_row_per: {arguments: {keys: [catalog_row]}}
    columns:
      - &catalog_row {name: catalog_row, description: "Position over all catalog files, from 0."}
      - &image_id {name: image_id, description: '{{ doc("image_id") }}'}
      - {name: file, description: "The catalog file's name."}
      - name: file_row
        description: "The row in that file, counted as an editor or spreadsheet does."
      - {name: country, description: '{{ doc("country") }}'}
      - {name: region, description: '{{ doc("region") }}'}
      - {name: place, description: "The catalog's cluster or household, as typed."}
      - {name: income, description: '{{ doc("income") }}'}
      - name: cluster_basis
        description: "How the cluster was told: catalog, country and income, or image."
      - &cluster {name: cluster, description: '{{ doc("cluster") }}'}
      - {name: category, description: The kind of reason why the row is not evaluated.}
      - {name: reason, description: "Why the row is not evaluated, in words."}
      - name: is_fault
        description: "True when something was wrong with the row, its photo or an imported file."
      - {name: person_1, description: "In a pair, the first person."}
      - {name: person_2, description: "In a pair, the second person."}
      - {name: sample_weight, description: '{{ doc("sample_weight") }}'}

  - name: image_topics
    description: "One row per evaluated (image, topic) pair. Subjective labels are left out."
    config: {contract: {enforced: true}, meta: {is_published: true, needs: labels in the catalog}}
    data_tests:
      - one_row_per: {arguments: {keys: [image_id, topic]}}
    columns:
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - &topic {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}

  - name: int_images
    description: "One row per evaluated image, with its cluster."
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - *catalog_row
      - *image_id
      - *cluster
      - {name: cluster_id, description: A number for the cluster.}
      - {name: sample_weight, description: '{{ doc("sample_weight") }}'}

  - name: int_labels
    description: "One row per image and label, marked if the label is subjective."
    data_tests:
      - one_row_per: {arguments: {keys: [image_id, topic]}}
    columns:
      - *image_id
      - *topic
      - {name: is_subjective, description: True for a topic that no photo could show.}

  - name: int_own_topics
    description: "One row per evaluated image, with its labels."
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - *image_id
      - {name: labels, description: "The image's labels. In a multi-label audit, perhaps none."}
      - name: topic
        description: '{{ doc("own_topic") }}'

  - name: int_topics
    description: >
      One row per topic that a model chooses from: the evaluated labels, and the classes that the
      dataset lists, even where they have no image.
    data_tests:
      - one_row_per: {arguments: {keys: [topic]}}
    columns:
      - *topic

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
        rows: select 'a' as image_id, unnest(['bed', 'idols', 'toys', 'visit']) as topic
      - input: source('parquet', 'unnamed_topics')
        format: sql
        rows: select 'toys' as topic, 'resnet' as model
    expect:
      rows:
        - {topic: bed, is_subjective: false}
        - {topic: idols, is_subjective: true}
        - {topic: visit, is_subjective: true}
