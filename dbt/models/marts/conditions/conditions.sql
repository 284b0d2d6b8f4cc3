select * from {{ source('analysis', 'tried_conditions') }}
order by position
