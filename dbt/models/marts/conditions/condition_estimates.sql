select * from {{ source('analysis', 'changed_estimates') }}
