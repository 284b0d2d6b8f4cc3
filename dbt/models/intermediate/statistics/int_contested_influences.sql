{{ config(materialized='view') }}

-- Where a figure may lie on either side of zero, it is not known which way a cluster moves its
-- distance from there. Pairing then gains nothing.
select
    influences.* replace (
        influences.influence * case
            when cells.direction != 'zero' or cells.ci_low > 0 then 1
            when cells.ci_high < 0 then -1
            else 0
        end as influence
    )
from {{ ref('int_influences') }} as influences
inner join {{ ref('int_cells') }} as cells using (series_id, level_id)
