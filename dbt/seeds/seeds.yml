seeds:
  - name: subjective_topics
    description: >
      One row per topic that no model could be expected to recognise, from Appendix A of the paper.
      The setting `subjective_topics` adds to the list or switches it off.
    columns:
      - {name: topic, description: "The label, in lower case.", data_tests: [unique]}
      - {name: reason, description: Why a photo cannot show it.}

  - name: metrics
    description: One row per metric that a model in models/metrics yields.
    config:
      meta: {is_published: true}
      column_types:
        is_rate: boolean
        unit: varchar
        is_comparable: boolean
        needs_asking: boolean
        priority: int
        is_at_threshold: boolean
        is_reserved: boolean
        moves_with_prevalence: boolean
        is_decimal: boolean
        is_always_judged: boolean
        task: varchar
    columns:
      - {name: metric, description: Its name in tables and commands., data_tests: [unique]}
      - {name: is_rate, description: "True when values run from 0 to 1, as shares do."}
      - name: direction
        description: '{{ doc("direction") }}'
        data_tests:
          - accepted_values: {arguments: {values: [higher, lower, zero]}}
      - {name: wording, description: Its name in prose.}
      - name: unit
        description: >
          What counts once in an estimate: each image (the default), photo, pair, topic or label.
      - name: is_comparable
        description: False for a metric that cannot rank models, as where each has its own scale.
      - name: needs_asking
        description: True for a metric that ranks and gates only when it is named.
      - name: priority
        description: The lowest ranks the models unless the user chooses. A blank comes last.
      - {name: caveat, description: What a model card must say beside it.}
      - {name: aggregation, description: '{{ doc("aggregation") }}'}
      - name: is_at_threshold
        description: True for a metric of yes-or-no decisions. `positive` names its label in any task.
      - {name: moves_with_prevalence, description: '{{ doc("moves_with_prevalence") }}'}
      - name: is_decimal
        description: "True for a rate that the report gives as 0.835, not as 83.5%."
      - name: counted_clusters
        description: "Which clusters count as its evidence, if not all. It follows the word `clusters`."
      - name: is_reserved
        description: >
          True where no metric of the user's may have the name. Leave it blank for a new metric, as
          users may have the name already: theirs then takes this one's place in their audit.
      - {name: definition, description: "A sentence that defines it, for the page and the cards."}
      - name: is_always_judged
        description: >
          True for a metric in which a model can fail while its lead metric looks good, so that the
          answer and the gate judge it too.
      - {name: task, description: "The only task that has it, if there is just one."}
