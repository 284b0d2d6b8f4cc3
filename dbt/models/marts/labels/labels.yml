models:
  - name: curves
    description: >
      One row per model, prompt, curve, topic, level and threshold. All levels share a topic's 50
      thresholds, which are even along the whole dataset's ROC curve, and the model's own. Pairs have
      up to 34 more, where either error is rare.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, curve, topic, dimension, level, threshold]}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: curve, data_type: varchar, description: "roc, precision_recall or calibration."}
      - &topic {name: topic, data_type: varchar, description: '{{ doc("topic") }}'}
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - &level {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - name: threshold
        data_type: double
        description: "A score at or above it is a yes. For calibration, the lower end of a bin."
      - name: x
        data_type: double
        description: "The false positive rate; the true positive rate; or the mean probability."
      - name: "y"
        data_type: double
        description: "The true positive rate; the precision; or the share that has the label."
      - {name: is_chosen, data_type: boolean, description: True at the model's own threshold.}
      - {name: images, data_type: bigint, description: "Those selected, or those in the bin."}
      - &label {name: label, data_type: varchar, description: '{{ doc("label") }}'}

  - name: thresholds
    description: >
      One row per model, prompt and topic that has a threshold. It serves all groups alike.
    columns:
      - *model
      - *prompt
      - *topic
      - {name: threshold, data_type: double, description: A score at or above it is a yes.}
      - name: target_metric
        data_type: varchar
        description: "The rate for which it was set, on the whole dataset; else null."
      - {name: target, data_type: double, description: The value that this rate was to reach.}
      - name: is_distance
        data_type: boolean
        description: "True where the threshold is a distance, and one at or below it is a yes."

  - name: prevalences
    description: "One row per level and topic that is judged as a yes-or-no question."
    columns:
      - *topic
      - *dimension
      - *level
      - {name: positives, data_type: bigint, description: Images with the label.}
      - {name: negatives, data_type: bigint, description: Images without it.}
      - name: unknowns
        data_type: bigint
        description: "Images of which the catalog cannot say, and which this label leaves out."
      - {name: prevalence, data_type: double, description: "The positives' weighted share."}
      - *label

  - name: averaged_labels
    description: >
      One row per metric, dimension and label in its mean over labels. A label that some level or
      model has no figure for is left out of that dimension's means, so that they can be compared.
    columns:
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - *dimension
      - *topic

  - name: unknown_topics
    description: >
      One row per evaluated image and topic of which the catalog says neither yes nor no. That
      topic's figures leave the image out.
    config: {meta: {needs: a multi-label catalog with unknown labels}}
    columns:
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - *topic
