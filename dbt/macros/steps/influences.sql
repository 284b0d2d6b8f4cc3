{% macro influences(aggregates, cells) -%}
    select
        aggregates.series_id,
        cells.dimension_id,
        aggregates.level_id,
        aggregates.cluster_id,
        aggregates.influence,
        {{ times('aggregates.observations') }} as times
    from {{ aggregates }} as aggregates
    inner join {{ cells }} as cells using (series_id, level_id)
    where not cells.is_thin_evidence
{%- endmacro %}
