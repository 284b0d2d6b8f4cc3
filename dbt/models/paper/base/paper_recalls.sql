{{ config(materialized='ephemeral') }}

select
    * exclude (metric, observations, total, estimate),
    observations as relevant,
    total as retrieved,
    observations - total as forgotten,
    estimate as recall
from {{ ref('paper_estimates') }}
where metric = 'recall'
