models:
  - name: int_attributes
    description: "One row per catalog row and axis, with the photos' measures filled in."
    data_tests:
      - one_row_per: {arguments: {keys: [catalog_row, axis]}}
    columns:
      - {name: catalog_row, description: "Position over all catalog files, from 0."}
      - {name: axis, description: "A group that is one column, or a column of an intersection."}
      - {name: text, description: The value of a column of names.}
      - {name: number, description: The value of a binned column or measure.}

  - name: int_bins
    description: >
      One row per bin of a binned axis. Bins are closed on the right, and quantiles are interpolated
      over the evaluated images.
    config: {contract: {enforced: true}, meta: {empty_without: [axes.bins]}}
    data_tests:
      - one_row_per: {arguments: {keys: [axis, position]}}
    columns:
      - &axis
        name: axis
        data_type: varchar
        description: "A group that is one column, or a column of an intersection."
      - name: position
        data_type: bigint
        description: "Place in the order in which these are shown, from 1."
      - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}
      - {name: above, data_type: double, description: "A bin's lower end, not included."}
      - {name: up_to, data_type: double, description: "A bin's upper end, included."}

  - name: int_row_axes
    description: "One row per catalog row and axis, with its value or its bin."
    data_tests:
      - one_row_per: {arguments: {keys: [catalog_row, axis]}}
    columns:
      - &catalog_row {name: catalog_row, description: "Position over all catalog files, from 0."}
      - *axis
      - {name: level, description: The value or the bin; null for a blank cell.}

  - name: int_row_groups
    description: >
      One row per catalog row and dimension. An intersection is missing where any of its parts is.
    data_tests:
      - one_row_per: {arguments: {keys: [catalog_row, dimension]}}
    columns:
      - *catalog_row
      - {name: dimension, description: '{{ doc("dimension") }}'}
      - *level

  - name: int_row_incomes
    description: "One row per catalog row, with the paper's two binnings of its income."
    data_tests:
      - one_row_per: {arguments: {keys: [catalog_row]}}
    columns:
      - *catalog_row
      - {name: quartile, description: '{{ doc("quartile") }}'}
      - {name: range_up_to, description: '{{ doc("range_up_to") }}'}

unit_tests:
  - name: cuts_are_interpolated_over_evaluated_images
    model: int_bins
    given:
      - {input: ref('int_images'), rows: [{catalog_row: 0}, {catalog_row: 1}, {catalog_row: 2}]}
      - input: source('parquet', 'axes')
        format: sql
        rows: |
          select 'a' as axis, true as is_built_in, 4 as bins, null::double[] as cuts,
              null::varchar[] as names, null::varchar as low_end, null::varchar as high_end
      - input: ref('int_attributes')
        format: sql
        rows: |
          select 'a' as axis, unnest([10, 20, 50, 9000])::double as number,
              unnest(range(4)) as catalog_row
    expect:
      rows:
        - {level: up to 15}
        - {level: over 15 to 20}
        - {level: over 20 to 35}
        - {level: over 35}
  - name: bins_are_closed_on_the_right
    model: int_row_axes
    given:
      - input: ref('int_bins')
        rows:
          - {axis: a, level: low, above: -1, up_to: 200}
          - {axis: a, level: high, above: 200, up_to: 999}
      - input: ref('int_attributes')
        format: sql
        rows: |
          select 'a' as axis, null::varchar as text, unnest([200, 200.5, null]) as number,
              unnest(range(3)) as catalog_row
    expect:
      rows:
        - {catalog_row: 0, level: low}
        - {catalog_row: 1, level: high}
        - {catalog_row: 2, level: null}
