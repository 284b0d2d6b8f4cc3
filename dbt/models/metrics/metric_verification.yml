models:
  - name: metric_verification
    description: >
      One row per model and pair of photos: whether a pair of two people was matched, or a pair of
      one person was not.
