models:
  - name: int_photos
    description: >
      One row per evaluated photo of a COCO file. It is a unit beside its objects, and in their
      cluster.
    data_tests:
      - one_row_per: {arguments: {keys: [unit_id]}}
    columns:
      - {name: catalog_row, description: "Its row in `attributes`."}
      - {name: unit_id, description: '{{ doc("unit_id") }}'}
      - {name: photo_id, description: The photo's id in the file.}
      - {name: file_name, description: As in the file.}
      - {name: cluster, description: That of its objects too.}
      - {name: dimensions, description: Those in which it has a level.}
      - {name: objects, description: Its evaluated objects.}
      - {name: cluster_id, description: A number for the cluster.}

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
