{% macro level_covariances(influences) -%}
    with shared as (
        select * from {{ influences }}
        where {{ may_span_levels('cluster_id') }}
    )

    select
        one.series_id,
        one.level_id,
        other.level_id as other_level_id,
        sum(one.times * one.influence * other.influence) as covariance
    from shared as one
    inner join shared as other using (series_id, dimension_id, cluster_id)
    where one.level_id > other.level_id
    group by all
{%- endmacro %}

{% macro may_span_levels(cluster_id) -%}
    {{ cluster_id }} < 0
    or exists (from {{ ref('int_cluster_people') }})
    or {{ cluster_id }} in (
        select units.cluster_id from {{ ref('int_units') }} as units
        group by all
        having count(*) > 1
    )
{%- endmacro %}
