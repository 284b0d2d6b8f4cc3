{% macro widest_differences(cells, series, covariances) -%}
    with solid as (
        select
            cells.*,
            count(*) over (partition by cells.series_id, cells.dimension_id) as levels
        from {{ cells }} as cells
        inner join {{ series }} as series using (series_id)
        where cells.is_solid and series.topic is null
    ),

    -- Bonferroni's correction makes the intervals hold for all of a dimension's pairs at once.
    pairs as (
        select
            one.series_id,
            one.dimension_id,
            -- Whole rows, as structs.
            one,  -- noqa: RF02
            other,  -- noqa: RF02
            covariances.covariance,
            coalesce(one.label_set = other.label_set, true) as has_same_labels,
            0.025 / (one.levels * (one.levels - 1) / 2) as tail
        from solid as one
        inner join solid as other using (series_id, dimension_id)
        left join {{ covariances }} as covariances
            on
                one.series_id = covariances.series_id
                and one.level_id = covariances.level_id
                and other.level_id = covariances.other_level_id
        where one.level_id > other.level_id
    ),

    -- Left to inline this, DuckDB takes twenty times as long to plan the query.
    differences as materialized (
        {{ with_difference('pairs') }}
    ),

    sizes as (
        select
            series_id,
            dimension_id,
            -- Means over different labels can differ for that reason alone.
            if(has_same_labels, greatest(ci_low, -ci_high), 0) as at_least,
            greatest(ci_high, -ci_low) as at_most,
            case
                when one_merit < other_merit then [one_level_id, other_level_id]
                else [other_level_id, one_level_id]
            end as worse_and_better
        from differences
    )

    select
        series_id,
        dimension_id,
        greatest(0, max(at_least)) as ci_low,
        max(at_most) as ci_high,
        min((-round(at_least, 12), worse_and_better))[2] as surest_pair
    from sizes
    group by all
{%- endmacro %}
