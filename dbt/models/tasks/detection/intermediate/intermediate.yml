models:
  - name: int_photos
    description: >
      One row per evaluated photo of a COCO file. It is a unit beside its objects, and in their
      cluster.
    config: {contract: {enforced: true}, meta: {empty_without: [annotated_photos]}}
    data_tests:
      - one_row_per: {arguments: {keys: [unit_id]}}
    columns:
      - {name: catalog_row, data_type: bigint, description: "Its row in `attributes`."}
      - {name: unit_id, data_type: varchar, description: '{{ doc("unit_id") }}'}
      - {name: photo_id, data_type: varchar, description: The photo's id in the file.}
      - {name: file_name, data_type: varchar, description: As in the file.}
      - {name: cluster, data_type: varchar, description: That of its objects too.}
      - {name: dimensions, data_type: "varchar[]", description: Those in which it has a level.}
      - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
      - {name: objects, data_type: bigint, description: Its evaluated objects.}
      - {name: cluster_id, data_type: integer, description: A number for the cluster.}

  - name: int_objects
    description: "One row per detector and evaluated annotation, with its match."
    data_tests:
      - one_row_per: {arguments: {keys: [model, object_id]}}
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: object_id, description: The annotation's id.}
      - {name: topic, description: '{{ doc("topic") }}'}
      - {name: photo_id, description: The photo's id in the file.}
      - {name: box, description: "Its x, y, width and height."}
      - {name: size, description: "The root of the box's area, in pixels."}
      - {name: iou, description: Of its match at an IoU of 0.5; else null.}
      - {name: score, description: That detection's.}
      - {name: recall, description: The share of the ten IoU thresholds with a match.}
      - {name: least_score, description: The model's threshold.}
      - {name: is_found, description: True where a match reaches that score.}
