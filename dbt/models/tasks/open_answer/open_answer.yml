models:
  - name: int_open_answer_notes
    description: >
      For `audit_notes`, one row per model whose gap in `exact_match` comes mostly from longer
      answers, and not from wrong ones.
    columns:
      - {name: note, description: The text to show.}
