exposures:
  - name: income_correlation
    type: analysis
    description: Python asset. It writes the source `analysis.income_correlation`.
    owner: &owner {name: gaplens}
    depends_on: [ref('image_scores'), ref('household_scores')]
  - name: visual_analogies
    type: analysis
    description: Python asset. It writes the sources `cell_vectors` and `visual_analogies`.
    owner: *owner
    depends_on: [ref('images'), ref('image_topics')]
  - name: similarity_heatmaps
    type: analysis
    description: Python asset. It writes the sources `cell_similarity` and `country_similarity`.
    owner: *owner
    depends_on:
      - ref('images')
      - ref('image_topics')
      - ref('dataset_summary')
      - ref('model_metrics')
      - ref('quartiles')
  - name: review_data
    type: analysis
    description: Python asset. It writes the sources `doubted_labels` and `near_duplicates`.
    owner: *owner
    depends_on: [ref('int_images'), ref('int_own_topics'), ref('int_topics')]
  - name: try_remedies
    type: analysis
    description: >
      Python asset. It writes the sources `remedy_outcomes` and `remedy_fits`, and HOME/remedies.
    owner: *owner
    depends_on:
      - ref('int_images')
      - ref('int_own_topics')
      - ref('int_topics')
      - ref('image_groups')
      - ref('dimensions')
      - source('analysis', 'near_duplicates')
  - name: propose_slices
    type: analysis
    description: Python asset. It writes the sources `slice_candidates` and `slice_members`.
    owner: *owner
    depends_on:
      - ref('int_images')
      - ref('int_own_topics')
      - ref('int_topics')
      - source('analysis', 'near_duplicates')
  - name: report
    type: dashboard
    description: >
      Python asset. report/index.html and the model cards, drawn from these tables and, where there
      are incomes or countries, from the paper's. Photos, file names and ids go to private/.
    owner: *owner
    depends_on:
      - ref('rankings')
      - ref('comparisons')
      - ref('disparities')
      - ref('estimates')
      - ref('topic_estimates')
      - ref('slices')
      - ref('intersections')
      - ref('dataset_summary')
      - ref('exclusions_by_level')
      - ref('audit_notes')
