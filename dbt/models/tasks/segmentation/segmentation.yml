models:
  - name: int_segmentation_measures
    description: >
      The numbers that a gap in segmentation is controlled for: one row per catalog row and class.
    columns:
      - {name: measure, description: The name of what is measured.}
      - {name: catalog_row, description: As in `catalog`.}
      - {name: topic, description: The class.}
      - {name: number, description: Its value.}
