select * from {{ ref('int_thresholds') }}
order by model, prompt, topic
