models:
  - name: int_regression_chances
    description: "For `chance_baselines`, one row per model: the MAE of always predicting the median."
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: chance, description: What a blind guess gets.}
