seeds:
  - name: subjective_topics
    description: >
      One row per topic that no model could be expected to recognise, from Appendix A of the paper.
      The setting `subjective_topics` adds to the list or switches it off.
    columns:
      - {name: topic, description: "The label, in lower case.", data_tests: [unique]}
      - {name: reason, description: Why a photo cannot show it.}
