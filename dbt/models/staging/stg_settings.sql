select
    min_households,
    score_threshold,
    quartile_cuts,
    drops_subjective_topics,
    extra_subjective_topics,
    is_synthetic,
    is_sample,
    catalog_hash
from {{ source('parquet', 'settings') }}
