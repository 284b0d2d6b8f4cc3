models:
  - name: int_verification_notes
    description: "The notes on face matchers' thresholds, for `audit_notes`: one row per note."
    columns:
      - {name: note, description: The text to show.}
