with ranges as (
    {{ score_by(['range_up_to']) }}
)

select
    model,
    prompt,
    case when range_up_to = 100 then 0 else range_up_to / 2 end as range_above,
    * exclude (model, prompt)
from ranges
order by all
