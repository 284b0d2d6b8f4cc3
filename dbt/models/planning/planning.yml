models:
  - name: planned_clusters
    description: >
      A table function for `gaplens plan`, which no audit runs. It takes a table with that command's
      arguments, and gives the clusters that each level needs.
    config: {meta: {dagster: {group: statistics}}}
    columns:
      - {name: clusters, description: The clusters that each level needs.}
