{{ config(materialized='view') }}

select observed.* from {{ ref('int_observed_aggregates') }} as observed
anti join {{ ref('int_cluster_people') }} using (cluster_id)
union all by name
select * from {{ ref('int_person_aggregates') }}
