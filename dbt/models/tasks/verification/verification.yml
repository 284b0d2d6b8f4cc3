models:
  - name: int_verification_notes
    description: "The notes on face matchers' thresholds, for `audit_notes`: one row per note."
    columns:
      - {name: note, description: The text to show.}

  - name: int_verification_chances
    description: >
      For `chance_baselines`, one row per matcher: the false non-match rate of a blind guess that has
      the matcher's false match rate.
    columns:
      - {name: model, description: '{{ doc("model") }}'}
      - {name: prompt, description: '{{ doc("prompt") }}'}
      - {name: metric, description: '{{ doc("metric") }}'}
      - {name: chance, description: What a blind guess gets.}
