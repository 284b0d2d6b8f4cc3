models:
  - name: class_sizes
    description: One row per evaluated image and class, with its size in the true mask.
    data_tests:
      - one_row_per: {arguments: {keys: [image_id, topic]}}
    columns:
      - {name: image_id, data_type: varchar, description: "The image's id."}
      - {name: topic, data_type: varchar, description: The class.}
      - name: size
        data_type: double
        description: >
          Its area or volume, in the units of the file's spacing, or else in pixels. It is 0 where
          the class is absent.
