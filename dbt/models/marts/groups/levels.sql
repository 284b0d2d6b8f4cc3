select * exclude (level_id, dimension_id, mass) from {{ ref('int_levels') }}
where images > 0
order by level_id
