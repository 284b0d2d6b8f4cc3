with topics as (
    {{ recall_by(['topic']) }}
)

-- With as many places as relevant images, precision equals recall, and so does F1.
select
    *,
    recall as f1
from topics
order by all
