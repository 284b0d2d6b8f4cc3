select topic from {{ ref('image_topics') }}
union
select unnest(listed_topics) as topic from {{ ref('stg_settings') }}
