models:
  - name: aggregation_coco_ap
    description: >
      COCO's average precision: the interpolated precision at 101 recalls, averaged over IoU
      thresholds. It reads each photo's `detections`, and `truth` as its number of objects. One row
      per series, level that has an object, and cluster. The clusters that count are those with one.
    columns:
      - {name: series_id, description: As in the observations.}
      - {name: level_id, description: As in the observations.}
      - {name: cluster_id, description: As in the observations.}
      - {name: observations, description: '{{ doc("observations") }}'}
      - {name: size, description: '{{ doc("size") }}'}
      - {name: estimate, description: '{{ doc("estimate") }}'}
      - {name: influence, description: '{{ doc("influence") }}'}
      - {name: is_counted, description: '{{ doc("is_counted") }}'}
      - {name: trials, description: '{{ doc("given_trials") }}'}
      - {name: mass_per_trial, description: '{{ doc("mass_per_trial") }}'}
      - {name: efficiency, description: '{{ doc("efficiency") }}'}
