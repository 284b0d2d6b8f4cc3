models:
  - name: int_photos
    description: >
      One row per evaluated photo of a COCO file. It is a unit beside its objects, and in their
      cluster.
    data_tests:
      - one_row_per: {arguments: {keys: [unit_id]}}

  - name: int_objects
    description: "One row per detector and evaluated annotation, with its match."
    data_tests:
      - one_row_per: {arguments: {keys: [model, object_id]}}
