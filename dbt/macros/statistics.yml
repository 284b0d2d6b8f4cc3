macros:
  - name: jackknife
    description: >
      For an aggregation that is a ratio of sums, such as a mean: each level's estimate, sum(total)
      / sum(size), and each cluster's influence. That is how far the estimate moves when the cluster
      is left out, times sqrt(1 - 1 / clusters), so that the squares add up to the jackknife's
      variance. With `is_weighted`, the sizes are scaled to add up to the effective sample size.

  - name: weight_sums
    description: >
      The three sums from which the effect of sampling weights follows: the trials, their weights
      (the mass), and their squared weights.

  - name: weighting
    description: >
      A level's `mass_per_trial` and `efficiency`. An aggregation yields these two columns to show
      that it has applied the sampling weights.

  - name: kish
    description: "Kish's effective sample size: the square of the weights' sum, over their squares."

  - name: efficiency
    description: Kish's effective sample size, as a share of the actual one.

  - name: effective_clusters
    description: >
      How many clusters Student's t counts. With equal sampling weights it is all of them. Unequal
      weights make them fewer, but only as far as they make the clusters' sizes unequal.

  - name: weighted_variance
    description: "The population variance of values that have weights. No value may be null."

  - name: weighted_deviation
    description: Their sample standard deviation, with Bessel's correction at the effective size.

  - name: with_interval
    description: >
      Adds a 95% interval to each estimate. A mean gets Student's t, with one degree of freedom less
      than the number of equal clusters
      that its own are worth. A rate gets Wilson's interval, at the number of independent trials that
      its clusters are worth: n / (1 + correlation * (cluster size - 1)). A small level says little
      of the correlation within its clusters, so it takes the larger of its own and that of all
      levels in its pool. With few successes, or few failures, even the pool says little. So the
      pool's starts from 0.15, above what real photos have, which counts for as much as ten such
      events. With sampling weights, n is Kish's effective sample size, and a rate is worth no more
      trials than its jackknife variance allows.

  - name: rate_variance
    description: >
      A rate's variance with two successes and two failures added, as by Agresti and Coull, so that a
      rate of 0 or 1 has one.

  - name: floored
    description: >
      A mean's variance, or a share of what the other levels in `window` suggest if that is more. A
      few equal values show no variance, yet prove little. The share fades as the level grows.
      It fades later where the values are skewed, because a level that missed the rare values has
      both an unusual mean and a small variance. For a count, the share stays whole until a level
      can expect twelve events. Normal values also look skewed by chance, so the square of two
      standard errors, 24 / n, is first taken off the squared skewness.

  - name: cluster_moment
    description: >
      The second or third central moment of one cluster's value, pooled over the levels in `window`.
      `summed` is a level's sum of its influences to that power.

  - name: arm
    description: >
      How far an interval at the critical value `t` reaches below an estimate (side -1) or above it
      (1): Wilson's for a rate, and t standard errors for a mean.

  - name: rounding
    description: >
      More than a sum of doubles can be off by, so that equal values never seem to differ.

  - name: with_difference
    description: >
      Adds the difference of two levels, with its interval. Newcombe's method joins the arms of the
      two levels' own intervals, which keeps a rate's skew: each end lies sqrt(a² + b² - 2rab) from
      the difference, where a and b are the arms that point that way, and r is the correlation from
      clusters that are in both levels.

  - name: paired_margin
    description: >
      Half the width of the t interval for a difference between two models on the same photos. Two
      models that happen to agree on a few photos show no variance, so a rate's margin includes
      Wilson's for an event that was not seen in that many trials.

  - name: means
    description: >
      Means with intervals, by the same aggregation and method as `estimates`, for groups that are
      no dimension of the audit, such as the paper's ranges of income. A series' levels are one
      pool.

  - name: two_sides
    description: >
      For each test, one side's mean minus the other's, with the interval of `with_difference`.

  - name: alike_merged
    description: >
      A million independent images have only a few thousand kinds of row. One row stands for each
      kind, and `copies` says for how many, so the intervals are the same for far less work.

  - name: held_equal
    description: >
      One group's mean minus another's inside each stratum, averaged with Mantel-Haenszel weights: a
      stratum counts by how much it has of both groups, and one that has only one counts for
      nothing. The interval is Student's t, with the variance from leaving out one cluster at a
      time. For a mean, each group's part of that variance is `floored`.

  - name: label_matched
    description: >
      Weights each side of a test to the first side's mix of labels (direct standardisation). A
      stratum that any side lacks is left out of all.

  - name: contrast_verdict
    description: >
      worse or better where the interval leaves out zero; else alike where it lies within the
      tolerance; else cannot tell.

  - name: p_value
    description: The one-sided p-value of a contrast, by the same test as its interval.

  - name: false_alarms
    description: >
      A search's share of the 5% chance that a fair model has any sure gap. The named groups get
      nine tenths of it.

  - name: pooling_terms
    description: The columns of a cell that are added up when levels are pooled.

  - name: pooled
    description: >
      Several levels as one, with the estimate, trials, variance and degrees of freedom of a cell.

  - name: side
    description: A cell or a pool as one side of a contrast.

  - name: borrowed_degrees
    description: >
      A rate's degrees of freedom. One level's clusters may be more alike than all the others
      suggest, so it borrows only so many.

  - name: arcsine_z
    description: >
      How many standard errors one share is above another on the arcsine scale, where rare and
      common ones vary alike.

  - name: anscombe
    description: >
      A rate as an angle, by Anscombe's arcsine transform. Its variance is about 1 / (4n + 2),
      whatever the rate.

  - name: rate_of
    description: >
      The rate that an angle of the arcsine scale stands for.

  - name: with_arcsine_interval
    description: >
      For rates, replaces Newcombe's interval of a difference by one made on the arcsine scale and
      turned back into rates. Far out in the tail, Newcombe's accuses a small level against a large
      one too often.

  - name: with_ratio
    description: >
      Adds `most_ratio`, the upper confidence bound of one rate's errors over another's. It joins
      the arms of their Wilson intervals, with their correlation, by Donner and Zou's method of
      variance estimates recovery (MOVER). The lower bound is one over the upper bound of the
      reverse ratio.

  - name: loss_margin
    description: >
      How much more than was seen a candidate may have lost. A sample that happens to show few
      losses also shows a small variance, so for a rate this is Wilson's arm, whose variance grows
      with the distance. Losses heap in clusters, so their trials are counted at a correlation of
      0.05. For a mean it is Student's t.

  - name: left_out
    description: >
      A cluster's influence on a mean by the jackknife, from its sum of deviations and the size that
      is left without it.

  - name: with_trials
    description: >
      For a rate that is no share of units, such as an AUROC: the trials at which a share would have
      its variance, and at most those that independent units would give. Wilson's interval at those
      trials holds near 1, where the normal interval fails.

  - name: merit
    description: An estimate, turned so that more is better.

  - name: is_higher_better
    description: >
      Whether the higher of two estimates is the better. Of two signed errors, the one nearer zero is.

  - name: with_error_ratio_interval
    description: >
      Bounds on the ratio of two rates' errors, by Fieller's method on the arcsine scale. They leave
      out 1 where `with_arcsine_interval` leaves out zero.
