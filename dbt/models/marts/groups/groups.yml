models:
  - name: dimensions
    description: "One row per way of grouping the images, save `overall`."
    columns:
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - &position
        name: position
        data_type: bigint
        description: "Place in the order in which these are shown, from 1."
      - name: is_built_in
        data_type: boolean
        description: True for a dimension that the catalog gives with no setting.
      - name: is_binned
        data_type: boolean
        description: True when the levels are ranges of a number.
      - name: levels
        data_type: bigint
        description: "Levels with an evaluated image, save `(missing)`."
      - name: is_lead
        data_type: boolean
        description: True for the one that ranks models and that the gate takes by default.

  - name: exclusions_by_level
    description: "One row per level, with the rows that faults and the `exclude` file cost it."
    data_tests:
      - evenly_excluded
    columns:
      - *dimension
      - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - &label {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - name: catalog_rows
        data_type: bigint
        description: >
          Catalog rows, without those outside a sample or with a weight of zero. It is 0 for a level
          whose weights are all zero.
      - name: excluded
        data_type: bigint
        description: "Rows lost to a fault of the row, the photo or an imported file, or to `exclude`."
      - {name: excluded_share, data_type: double, description: Excluded over catalog rows.}
      - name: is_uneven
        data_type: boolean
        description: >
          True when the level lost two or more rows, at least twice the share of the rest, and by
          over two standard errors.
      - name: excluded_by_user
        data_type: bigint
        description: Those of the excluded rows that the `exclude` file lists.

  - name: image_groups
    description: >
      One row per evaluated image and dimension. The dimension `overall` has the one level `all`,
      and a blank cell is the level `(missing)`.
    data_tests:
      - one_row_per: {arguments: {keys: [image_id, dimension]}}
    columns:
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - *dimension
      - *level

  - name: levels
    description: One row per level that has an evaluated image.
    data_tests:
      - one_row_per: {arguments: {keys: [dimension, level]}}
    columns:
      - *dimension
      - *level
      - *label
      - *position
      - {name: above, data_type: double, description: "A bin's lower end, not included."}
      - {name: up_to, data_type: double, description: "A bin's upper end, included."}
      - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - {name: is_missing, data_type: boolean, description: True for the level of blank cells.}
      - name: step
        data_type: bigint
        description: "Its place on an ordered scale: among the bins, or in `order`. Else null."
      - {name: is_reference, data_type: boolean, description: "True for the group's `reference`."}
      - name: effective_size
        data_type: double
        description: "Kish's effective sample size of its `images`, by their sampling weights."
