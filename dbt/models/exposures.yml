exposures:
  - name: income_correlation
    type: analysis
    description: Python asset. Spearman's rho of score with income, with households resampled.
    owner: &owner {name: gaplens}
    depends_on: [ref('image_scores'), ref('household_scores')]
  - name: gap_by_topic
    type: analysis
    description: Python asset. Each topic's gap with a p-value and a false-discovery-rate flag.
    owner: *owner
    depends_on: [ref('int_topic_gaps')]
  - name: model_comparisons
    type: analysis
    description: Python asset. Paired differences between models and prompts, with verdicts.
    owner: *owner
    depends_on: [ref('int_household_recall'), ref('recall_by_quartile')]
  - name: visual_analogies
    type: analysis
    description: Python asset. Cell vectors, their nearest neighbours and appearance diversity.
    owner: *owner
    depends_on: [ref('images'), ref('image_topics')]
  - name: similarity_heatmaps
    type: analysis
    description: Python asset. Visual similarity between countries, quartiles and topics.
    owner: *owner
    depends_on: [ref('images'), ref('image_topics')]
  - name: report
    type: dashboard
    description: Python asset. report/index.html and the model cards, drawn from the warehouse.
    owner: *owner
    depends_on:
      - ref('leaderboard')
      - ref('dataset_summary')
      - ref('score_by_range')
      - ref('score_by_country')
      - ref('recall_by_country')
      - ref('recall_by_region')
      - ref('recall_by_topic')
      - ref('topic_spread')
      - ref('subjective_scores')
      - ref('accuracy_extremes')
      - ref('gap_decomposition')
      - ref('topic_contributions')
      - ref('exclusions_by_quartile')
      - ref('exclusions_by_country')
      - ref('collect_next')
