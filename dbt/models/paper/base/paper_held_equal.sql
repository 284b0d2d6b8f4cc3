{{ config(materialized='ephemeral') }}

with outcomes as (
    select
        *,
        unnest(['topic', 'country']) as held_equal,
        unnest([topic, country]) as stratum,
        household as cluster,
        quartile = 'rich' as is_one,
        metric = 'recall' as is_rate,
        0.025 as tail
    from {{ ref('paper_gap_outcomes') }}
),

gaps as (
    {{ held_equal('outcomes', ['model', 'prompt', 'metric', 'held_equal', 'is_rate', 'tail']) }}
)

select
    * exclude (is_rate, tail, mass, one_clusters, other_clusters),
    other_clusters as poor_households,
    one_clusters as rich_households
from gaps
