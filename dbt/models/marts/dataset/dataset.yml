models:
  - name: quartiles
    description: >
      One row per income quartile, with its cut points: interpolated quantiles of income over
      evaluated images, or the user's `quartile_cuts`. Empty without income.
    columns:
      - &quartile {name: quartile, description: '{{ doc("quartile") }}'}
      - {name: income_above, description: "Lower cut point, not included."}
      - {name: income_up_to, description: "Upper cut point, included."}

  - name: images
    description: >
      One row per evaluated image. With `excluded_images` it accounts for every catalog row.
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - &image_id {name: image_id, description: '{{ doc("image_id") }}'}
      - &country {name: country, description: '{{ doc("country") }}'}
      - &region {name: region, description: '{{ doc("region") }}'}
      - {name: household, description: '{{ doc("household") }}'}
      - &income {name: income, description: '{{ doc("income") }}'}
      - *quartile
      - {name: range_up_to, description: '{{ doc("range_up_to") }}'}

  - name: image_topics
    description: >
      One row per evaluated (image, topic) pair. Subjective labels are left out.
    columns:
      - *image_id
      - {name: topic, description: '{{ doc("topic") }}'}

  - name: excluded_images
    description: >
      One row per catalog row that is not evaluated, with the reason.
    columns:
      - *image_id
      - {name: reason, description: "Why, in words."}
      - name: category
        description: >
          catalog, photo or model for faults; subjective or unlabelled for images that still compete
          in retrieval; sample for rows outside a sample.
      - name: is_fault
        description: >
          True when something was wrong with the row, its photo or an imported file.
      - {name: file, description: The catalog file's name.}
      - name: file_row
        description: >
          The row in that file, counted as an editor or spreadsheet does.
      - *country
      - *income
      - *quartile

  - name: exclusions_by_quartile
    description: >
      One row per quartile, with the rows that faults cost it.
    data_tests:
      - evenly_excluded
    columns:
      - *quartile
      - &catalog_rows
        name: catalog_rows
        description: >
          Catalog rows, without those that a sample leaves out.
      - &excluded
        name: excluded
        description: >
          Rows lost to a fault of the row, the photo or an imported file.
      - &excluded_share {name: excluded_share, description: Excluded over catalog rows.}
      - &is_uneven
        name: is_uneven
        description: >
          True when the group lost two or more rows, at least twice the share of the rest, and by
          over two standard errors.

  - name: exclusions_by_country
    description: >
      One row per country, with the rows that faults cost it.
    data_tests:
      - evenly_excluded
    columns:
      - *country
      - *catalog_rows
      - *excluded
      - *excluded_share
      - *is_uneven

  - name: countries
    description: >
      One row per country with an evaluated image.
    columns:
      - *country
      - *region
      - &images {name: images, description: '{{ doc("images") }}'}
      - &households {name: households, description: '{{ doc("households") }}'}
      - {name: mean_income, description: '{{ doc("mean_income") }}'}

  - name: collect_next
    description: >
      One row per country and quartile that the dataset has, thinnest evidence first. A cell with no
      image is not listed, since such households may not exist.
    columns:
      - {name: priority, description: "1 for the cell with the fewest households."}
      - *country
      - *quartile
      - *images
      - *households
      - {name: country_households, description: Households in the whole country.}
      - name: households_needed
        description: >
          How many more households would reach `min_households`.

  - name: dataset_summary
    description: >
      One row, on the dataset as a whole.
    columns:
      - {name: catalog_rows, description: Rows in the catalog files. Always images plus excluded.}
      - {name: excluded, description: "Rows not evaluated, for any reason."}
      - *images
      - *households
      - {name: countries, description: Countries with an evaluated image.}
      - {name: has_income, description: False when the catalog has no income column.}
      - {name: topics, description: Evaluated topics.}
      - {name: pairs, description: "Evaluated (image, topic) pairs."}
      - name: household_basis
        description: >
          How households were told apart, at worst: catalog, country and income, or image.
      - {name: min_households, description: The fewest households that give a group an interval.}
      - name: is_synthetic
        description: >
          True for made-up data with a planted gap, such as the demo's.
      - {name: is_sample, description: True when only a sample of the catalog was audited.}
      - name: catalog_hash
        description: >
          SHA-256 of the catalog's ids, places, incomes and labels, whatever their order or file
          format.

unit_tests:
  - name: cut_points_are_interpolated_over_evaluated_images
    model: quartiles
    given:
      - input: ref('stg_settings')
        format: sql
        rows: select cast(null as double[]) as quartile_cuts
      - input: ref('int_catalog_rows')
        rows: [{income: 10}, {income: 20}, {income: 50}, {income: 9000, reason: it has no topic}]
    expect:
      format: sql
      rows: |
        select
            unnest(['poor', 'low-mid', 'up-mid', 'rich']) as quartile,
            unnest(['-inf'::double, 15, 20, 35]) as income_above,
            unnest([15, 20, 35, 'inf'::double]) as income_up_to
  - name: bins_are_closed_on_the_right
    model: images
    given:
      - input: ref('quartiles')
        rows:
          - {quartile: poor, income_above: -1, income_up_to: 200}
          - {quartile: rich, income_above: 200, income_up_to: 999}
      - input: ref('int_catalog_rows')
        rows: [{image_id: a, income: 0}, {image_id: b, income: 200}, {image_id: c, income: 200.5}]
    expect:
      rows:
        - {image_id: a, quartile: poor, range_up_to: 100}
        - {image_id: b, quartile: poor, range_up_to: 200}
        - {image_id: c, quartile: rich, range_up_to: 400}
