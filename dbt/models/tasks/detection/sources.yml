sources:
  - name: parquet
    meta:
      external_location: "read_parquet('../sources/{name}.parquet')"
    tables:
      - name: annotations
        description: One row per catalog row of a COCO file.
        meta: {dagster: {asset_key: [annotations]}}
        columns:
          - {name: catalog_row, data_type: bigint, description: As in `catalog`.}
          - &photo {name: photo_id, data_type: varchar, description: "The photo's id in the file."}
          - {name: box, data_type: "double[]", description: "Its x, y, width and height."}
          - {name: size, data_type: double, description: "The root of the box's area, in pixels."}
      - name: annotated_photos
        description: One row per photo of a COCO file that the settings do not leave out.
        meta: {dagster: {asset_key: [annotated_photos]}}
        columns:
          - name: catalog_row
            data_type: bigint
            description: "Its row in `attributes`, after those of the annotations."
          - {name: unit_id, data_type: varchar, description: Its id among the units.}
          - *photo
          - {name: file_name, data_type: varchar, description: As in the file.}
          - {name: cluster, data_type: varchar, description: That of its objects too.}
          - {name: dimensions, data_type: "varchar[]", description: Those in which it has a level.}
          - {name: sample_weight, data_type: double, description: '{{ doc("sample_weight") }}'}
      - name: matches
        description: One row per detector and sound annotation.
        meta: {dagster: {asset_key: [matches]}}
        columns:
          - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
          - {name: image_id, data_type: varchar, description: "The annotation's id."}
          - {name: iou, data_type: double, description: Of its match at an IoU of 0.5; else null.}
          - &detected {name: score, data_type: double, description: "The detection's."}
          - name: recall
            data_type: double
            description: "The share of COCO's ten IoU thresholds at which it has a match."
      - name: ranked_detections
        description: "One row per detection and annotated category that it counts as."
        meta: {dagster: {asset_key: [ranked_detections]}}
        columns:
          - *model
          - {name: image_id, data_type: varchar, description: "The photo's id among the units."}
          - {name: detection, data_type: bigint, description: "Its number among the model's."}
          - {name: topic, data_type: varchar, description: Its category.}
          - *detected
          - name: place
            data_type: bigint
            description: >
              Its rank by score. As in COCO, ties go by image id, and then by row. Null where it is
              past COCO's or LVIS's cap for its photo, so that AP leaves it out.
          - name: is_hit
            data_type: "boolean[]"
            description: >
              Whether it has a match, at each IoU threshold. Null where that is a crowd or an
              excluded object, and for a miss that is not false.
