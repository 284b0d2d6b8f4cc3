models:
  - name: suspect_labels
    description: >
      One row per model with image vectors, image and label that the image's neighbours in other
      clusters and most models agree against. It is a list to look at, and nothing is dropped: an
      unusual photo from a poor home looks suspect to a biased model too.
    config:
      meta: {needs: "a model with image vectors, and a label that looks wrong"}
    columns:
      - &model {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - &default
        name: prompt
        data_type: varchar
        description: "Always `default`, the prompt that a review uses."
      - &image_id {name: image_id, data_type: varchar, description: '{{ doc("image_id") }}'}
      - {name: topic, data_type: varchar, description: The label in doubt.}
      - name: suggested
        data_type: varchar
        description: "The model's best topic, which is also the neighbours' commonest label."
      - {name: doubt, data_type: double, description: '{{ doc("doubt") }}'}
      - {name: suggested_share, data_type: double, description: '{{ doc("suggested_share") }}'}
      - {name: label_share, data_type: double, description: '{{ doc("label_share") }}'}
      - {name: models, data_type: bigint, description: Models that name a label for the image.}
      - {name: models_against, data_type: bigint, description: Those that name none of its own.}

  - name: near_duplicates
    description: >
      One row per model with image vectors and pair of images that are all but the same to it.
      Nothing is dropped. Of many copies, each is paired with only a few.
    config:
      meta: {needs: "a model with image vectors, and two photos that are all but the same"}
    columns:
      - *model
      - *default
      - *image_id
      - {name: other_image_id, data_type: varchar, description: "The other, whose id sorts later."}
      - {name: similarity, data_type: double, description: Cosine of their vectors.}
      - name: is_across_clusters
        data_type: boolean
        description: >
          True when they are in different clusters. They then count as independent, which makes
          intervals too narrow.
      - {name: threshold, data_type: double, description: '{{ doc("duplicate_threshold") }}'}

  - name: flagged_images
    description: >
      One row per model, flag and image of `suspect_labels` or of either side of `near_duplicates`.
    config:
      meta: {needs: "a suspect label or a near duplicate"}
    columns:
      - *model
      - *default
      - &flag {name: flag, data_type: varchar, description: '{{ doc("flag") }}'}
      - *image_id

  - name: flag_rates
    description: >
      One row per model with image vectors, flag and level: the share of its images that are
      flagged. More suspect labels in a level may mean worse labels, or a model that knows its
      photos less well.
    config:
      meta: {needs: "a model with image vectors"}
    columns:
      - *model
      - *default
      - *flag
      - &dimension {name: dimension, data_type: varchar, description: '{{ doc("dimension") }}'}
      - {name: level, data_type: varchar, description: '{{ doc("level") }}'}
      - {name: images, data_type: bigint, description: '{{ doc("images") }}'}
      - {name: flagged, data_type: bigint, description: Those with the flag.}
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - {name: rate, data_type: double, description: "Their share, by sampling weight."}
      - {name: ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - &ci_high {name: ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: is_thin_evidence, data_type: boolean, description: '{{ doc("is_thin_evidence") }}'}
      - {name: label, data_type: varchar, description: '{{ doc("label") }}'}

  - name: disparities_without_flagged
    description: >
      One row per model, prompt, dimension and flag that any image has: the disparity in the model's
      lead metric without those images, beside the one with them. Suspect labels are picked from
      the models' errors, and an unusual photo from a poor home looks suspect to a biased model
      too. So a gap that shrinks without them may still be the model's.
    config:
      meta: {needs: "a suspect label or a near duplicate"}
    columns:
      - *model
      - {name: prompt, data_type: varchar, description: '{{ doc("prompt") }}'}
      - {name: metric, data_type: varchar, description: '{{ doc("metric") }}'}
      - *dimension
      - *flag
      - name: flagged
        data_type: bigint
        description: "Images left out: those that any model's vectors gave the flag."
      - {name: worst_level, data_type: varchar, description: The level served worst without them.}
      - {name: best_level, data_type: varchar, description: The level served best without them.}
      - {name: worst, data_type: double, description: "The worst level's estimate."}
      - {name: best, data_type: double, description: "The best level's estimate."}
      - name: gap
        data_type: double
        description: The distance between them; null where fewer than two levels stay solid.
      - {name: ci_low, data_type: double, description: "Lower end of its 95% interval."}
      - *ci_high
      - name: verdict
        data_type: varchar
        description: "differs where `ci_low` is above zero, else cannot tell."
      - {name: worst_level_with, data_type: varchar, description: The worst level with all images.}
      - {name: gap_with, data_type: double, description: "The gap with all, as in `disparities`."}
      - {name: ci_low_with, data_type: double, description: Lower end of its interval.}
      - {name: ci_high_with, data_type: double, description: Upper end of that interval.}
      - {name: verdict_with, data_type: varchar, description: Its verdict.}
