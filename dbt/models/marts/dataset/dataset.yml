models:
  - name: dataset_summary
    description: "One row, on the dataset as a whole."
    columns:
      - name: catalog_rows
        data_type: bigint
        description: Rows in the catalog files. Always images plus excluded.
      - {name: excluded, data_type: bigint, description: "Rows not evaluated, for any reason."}
      - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
      - {name: households, data_type: bigint, description: '{{ doc("households") }}'}
      - {name: countries, data_type: bigint, description: Countries with an evaluated image.}
      - {name: has_income, data_type: boolean, description: False when no image has an income.}
      - {name: topics, data_type: bigint, description: Evaluated topics.}
      - {name: pairs, data_type: bigint, description: "Evaluated (image, topic) pairs."}
      - name: household_basis
        data_type: varchar
        description: >
          How households were told apart, at worst: catalog, country and income, or image.
      - name: min_households
        data_type: bigint
        description: The fewest households that give a group an interval.
      - name: is_synthetic
        data_type: boolean
        description: "True for made-up data with a planted gap, such as the demo's."
      - name: is_sample
        data_type: boolean
        description: True when only a sample of the catalog was audited.
      - name: catalog_hash
        data_type: varchar
        description: >
          SHA-256 of the catalog's ids, groups, labels and weights, in any order or file format.
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - name: cluster_noun
        data_type: varchar
        description: "What a cluster is called: household, cluster, or image where there are none."
      - name: unit_noun
        data_type: varchar
        description: "What `images` counts, here and in every table: image, pair or object."
      - name: photos
        data_type: bigint
        description: "Where the units are objects, the evaluated photos, with or without any."
      - {name: weight_column, data_type: varchar, description: '{{ doc("weight_column") }}'}

  - name: excluded_images
    description: "One row per catalog row that is not evaluated, with the reason."
    columns:
      - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: reason, data_type: varchar, description: "Why, in words."}
      - name: category
        data_type: varchar
        description: >
          catalog or photo for faults; subjective, unnamed (some model has no class for its
          topics) or unlabelled for images that still compete in retrieval; sample for rows outside
          a sample; exclude for those in the `exclude` file; weight for a sampling weight of zero.
      - name: is_fault
        data_type: boolean
        description: "True when something was wrong with the row or its photo."
      - {name: file, data_type: varchar, description: "The catalog file's name."}
      - name: file_row
        data_type: bigint
        description: "The row in that file, counted as an editor or spreadsheet does."
      - &country {name: country, data_type: varchar, description: '{{ doc("country") }}'}
      - &income {name: income, data_type: double, description: '{{ doc("income") }}'}
      - &quartile
        name: quartile
        data_type: "enum('poor', 'low-mid', 'up-mid', 'rich')"
        description: '{{ doc("quartile") }}'

  - name: excluded_topics
    description: >
      One row per topic and model that has no class for it. Such a topic is left out for all models.
    columns:
      - {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: images, data_type: bigint, description: Images that have the topic as a label.}

  - name: images
    description: >
      One row per evaluated image. With `excluded_images` it accounts for every catalog row.
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - *image_id
      - *country
      - {name: region, data_type: varchar, description: '{{ doc("region") }}'}
      - {name: household, data_type: varchar, description: '{{ doc("household") }}'}
      - *income
      - *quartile
      - {name: range_up_to, data_type: double, description: '{{ doc("range_up_to") }}'}
      - {name: cluster, data_type: varchar, description: '{{ doc("cluster") }}'}
      - {name: person_1, data_type: varchar, description: "In a pair, the first person."}
      - {name: person_2, data_type: varchar, description: "In a pair, the second person."}
      - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
