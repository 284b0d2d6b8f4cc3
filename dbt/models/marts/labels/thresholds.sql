select * replace (if(is_distance, -threshold, threshold) as threshold)
from {{ ref('int_thresholds') }}
order by model, prompt, topic
