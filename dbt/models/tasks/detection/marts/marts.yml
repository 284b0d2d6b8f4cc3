models:
  - name: objects
    description: >
      One row per detector and evaluated annotation, with the detection that COCO's rules match to
      it at an IoU of 0.5.
    data_tests:
      - one_row_per: {arguments: {keys: [model, object_id]}}
    columns:
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - name: object_id
        data_type: varchar
        description: "The annotation's id, which `images` and `image_groups` call image_id."
      - &photo {name: image_id, data_type: varchar, description: "The photo's id in the COCO file."}
      - {name: topic, data_type: varchar, description: Its category.}
      - {name: iou, data_type: double, description: With its detection; null where it has none.}
      - {name: score, data_type: double, description: "That detection's, however low."}
      - {name: is_found, data_type: boolean, description: True when the score reaches the threshold.}
      - {name: threshold, data_type: double, description: "The model's `threshold`, or else 0.5."}
      - {name: size, data_type: double, description: "The root of its box's area, in pixels."}
      - {name: box, data_type: "double[]", description: "Its x, y, width and height, as annotated."}

  - name: photos
    description: "One row per evaluated photo of a COCO file, with or without objects."
    data_tests:
      - one_row_per: {arguments: {keys: [image_id]}}
    columns:
      - *photo
      - &unit {name: unit_id, data_type: varchar, description: Its id in `observations`.}
      - {name: file_name, data_type: varchar, description: As in the COCO file.}
      - {name: cluster, data_type: varchar, description: "Itself, unless a wider one is named."}
      - {name: objects, data_type: bigint, description: How many of its annotations are evaluated.}

  - name: photo_groups
    description: >
      One row per photo and dimension that is the photo's own, with its level there. These are the
      groups that get an `ap`.
    data_tests:
      - one_row_per: {arguments: {keys: [image_id, dimension]}}
    columns:
      - *photo
      - *unit
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
