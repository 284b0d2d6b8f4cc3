macros:
  - name: aggregates
    description: >
      Puts each observation into its unit's levels, and hands it to its metric's aggregation. Yields
      one row per series, level and cluster, with the level's estimate and the cluster's influence.
      This and the steps after it are macros, so that the remedies and the review run them on
      observations of their own.

  - name: over_clusters
    description: >
      Sums an aggregation's rows into one per series and level: its estimate, its size, and its
      variance, which is the sum of the squared influences.

  - name: cells
    description: >
      One row per series and level, with its estimate and the interval of `with_interval`.

  - name: influences
    description: >
      Each cluster's influence on the estimate of each level that is not thin.

  - name: level_covariances
    description: >
      The covariance of each two levels of a dimension that share a cluster: the sum of the products
      of its influences.

  - name: shared_influences
    description: The influences of the clusters that lie in several levels of one dimension.

  - name: rests
    description: >
      For each level, the other levels of its dimension pooled, as the side `other` of
      `with_difference`; and the covariance of the two.

  - name: widest_differences
    description: >
      An interval for the widest difference between a dimension's solid levels. Every pair gets
      Newcombe's interval, with Bonferroni's correction for the number of pairs. The ends are the
      largest lower end, or zero, and the largest upper end.

  - name: disparities
    description: >
      One row per series and dimension, with its worst and best level. It `differs` where the
      interval of `widest_differences` lies above zero.

  - name: paired_differences
    description: >
      One row per contest and level: the candidate minus the baseline. The variance is that of the
      difference of their influences, cluster by cluster, and the margin is that of `paired_margin`.

  - name: worst_differences
    description: >
      Each contest's worst levels, set against each other. The candidate's worst level is no worse
      than the baseline's worst when each of its levels is no worse than some level of the baseline.
      Two serve: the same level, where pairing narrows the interval, and the one that looks worst,
      with Bonferroni's correction for having picked it. Every level must pass, so taking the lowest
      of their bounds needs no further correction.

  - name: comparisons
    description: >
      One row per contest and level, and one for each dimension's `(worst)`. The verdict is `better`
      or `worse` where the interval leaves out zero.

  - name: mean_of_parts
    description: >
      One row per series, level and cluster for a series that is the plain mean of others, such as a
      mean over labels: the mean of the parts' influences, and the cluster's share of their size.

  - name: may_span_levels
    description: >
      True for a cluster that can be in two levels of a dimension: one of several units, or a
      recipe's run.

  - name: over_people
    description: >
      The dyadic variance of Aronow, Samii and Assenova (2015), as rows. Influences are added up by
      person. That counts a cluster of two people twice, so it also gets a row with negative
      `observations` and `size`. Every sum over the rows then counts each pair once, and each two
      pairs that share a person once. Only people are `is_counted`.

  - name: times
    description: >
      How often a row's square or product of influences counts: -1 for one that `over_people` takes
      off, else 1.
