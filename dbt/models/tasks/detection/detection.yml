models:
  - name: int_detection_units
    description: "The units that detection adds to the catalog's rows: one row per evaluated photo."
    columns:
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: catalog_row, description: "Its row in `attributes`."}
      - {name: cluster_id, description: The number of its cluster.}
      - {name: dimensions, description: The dimensions in which it has a level.}
      - {name: sample_weight, description: '{{ doc("sample_weight") }}'}

  - name: int_detection_measures
    description: "The numbers that a gap in detection is controlled for: one row per annotation."
    columns:
      - {name: measure, description: The name of what is measured.}
      - {name: catalog_row, description: As in `catalog`.}
      - {name: number, description: Its value.}
