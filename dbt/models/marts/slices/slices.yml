models:
  - name: slices
    description: >
      One row per model, prompt and kind of photo on which it looks worse than on the rest, at the
      same mix of labels. Candidates come from the image vectors alone. Of those that overlap, the
      strongest stands for all. Only the verdict `worse` is a finding, and `is_sure` says how firm.
    data_tests:
      - one_row_per: {arguments: {keys: [model, prompt, slice]}}
      - sound_interval: {arguments: {column_name: difference}}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &prompt {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - &slice
        name: slice
        data_type: varchar
        description: Its name. In one run, a name means the same images for every model.
      - name: description
        data_type: varchar
        description: >
          A hint: the phrases most particular to it, or else the groups and quality that it is rich
          in.
      - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
      - {name: estimate, data_type: double, description: The slice's figure.}
      - name: other
        data_type: double
        description: "The figure of all other images, weighted to the slice's mix of labels."
      - {name: difference, data_type: double, description: "`estimate` minus `other`."}
      - &ci_low
        name: ci_low
        data_type: double
        description: >
          Lower end of a clustered 95% interval of the difference, which holds for all that were
          tried at once.
      - &ci_high {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: verdict
        data_type: varchar
        description: >
          worse where the interval leaves out zero; else alike where it lies within the tolerance;
          else cannot tell.
      - &metric {name: metric, data_type: varchar, description: The model's first mean.}
      - {name: position, data_type: integer, description: "Its place, from 1 for the strongest."}
      - &observations
        name: observations
        data_type: bigint
        description: Those compared. One whose labels nothing else has is left out.
      - &clusters {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - {name: is_thin_evidence, data_type: boolean, description: '{{ doc("is_thin_evidence") }}'}
      - &tests
        name: tests
        data_type: bigint
        description: How many were tried. They share the interval's 5% chance of a miss.
      - {name: vectors_of, data_type: varchar, description: The model whose vectors made it.}
      - &is_sure
        name: is_sure
        data_type: boolean
        description: >
          True where it is worse in a judged metric, even after the correction for the model's whole
          audit.

  - name: slice_images
    description: "One row per model, prompt, slice and image in it, the most typical first."
    columns:
      - *model
      - *prompt
      - *slice
      - {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: typicality, data_type: double, description: Its cosine with the slice's centre.}

  - name: slice_traits
    description: >
      One row per model, prompt, slice and level, or outer quarter of a measure of photo quality,
      that the slice is rich in: by 10 points and three standard errors of independent images. It
      describes the slice, and is no test.
    columns:
      - *model
      - *prompt
      - *slice
      - {name: position, data_type: bigint, description: "Its place, from 1 for the richest."}
      - {name: kind, data_type: varchar, description: dimension or quality.}
      - {name: factor, data_type: varchar, description: The dimension or the measure.}
      - {name: level, data_type: varchar, description: The level as it is shown.}
      - {name: share, data_type: double, description: Its share of the slice's images.}
      - {name: other_share, data_type: double, description: Its share of the other images.}

  - name: intersections
    description: >
      One row per model, prompt and cell of two dimensions that is worse than its two levels
      explain. Every pair of dimensions is tried, whether or not `[groups]` intersects them.
    data_tests:
      - one_row_per:
          arguments: {keys: [model, prompt, dimension, level, other_dimension, other_level]}
    columns:
      - *model
      - *prompt
      - *metric
      - {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: other_dimension, data_type: varchar, description: The second dimension.}
      - {name: other_level, data_type: varchar, description: The cell's level in it.}
      - {name: label, data_type: varchar, description: Both levels as they are shown.}
      - *observations
      - *clusters
      - {name: estimate, data_type: double, description: The cell's figure.}
      - name: expected
        data_type: double
        description: >
          The worst that its parts explain: either level without the other, their effects added, or
          for a rate their odds ratios multiplied.
      - {name: difference, data_type: double, description: "`estimate` minus `expected`."}
      - *ci_low
      - *ci_high
      - name: is_label_mix_equal
        data_type: boolean
        description: >
          False where most of the cell has labels that a neighbouring cell lacks, as when the label
          is one of the two dimensions. The figures are then unweighted.
      - *tests
      - *is_sure
