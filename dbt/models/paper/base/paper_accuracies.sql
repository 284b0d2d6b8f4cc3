{{ config(materialized='ephemeral') }}

select
    * exclude (metric, topic, observations, total, estimate),
    case metric when 'top1' then 1 else 5 end as top_k,
    observations as images,
    total as correct,
    estimate as accuracy
from {{ ref('paper_estimates') }}
where metric in ('top1', 'top5')
