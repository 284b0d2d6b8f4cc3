macros:
  - name: gate_miss
    description: >
      The chance of a miss that each level may have, if a gate on all of them is to pass with a given
      power.

  - name: gate_shift
    description: >
      How far `loss_margin` moves the gate's bound on a rate, times the number of clusters. It is an
      argument of `clusters_needed`.
