{#
    `observed` has test_id, side, stratum and weight. Side 0 keeps its weights, and each other side
    takes on its mix of strata. `sides` is how many a test has.
#}
{% macro label_matched(observed, sides) -%}
    with sizes as (
        select
            test_id,
            side,
            stratum,
            sum(weight) as size
        from {{ observed }}
        group by all
    ),

    ratios as (
        select
            *,
            max(size) filter (where side = 0) over of_stratum / size as ratio
        from sizes
        window of_stratum as (partition by test_id, stratum)
        qualify count(*) over of_stratum = {{ sides }}
    ),

    -- Intervals take a rate's weight for its trials, so it adds up to Kish's effective size.
    factors as (
        select
            test_id,
            side,
            stratum,
            ratio * sum(ratio * size) over of_side / sum(ratio * ratio * size) over of_side as factor
        from ratios
        window of_side as (partition by test_id, side)
    )

    select observed.* replace (observed.weight * factors.factor as weight)
    from {{ observed }} as observed
    inner join factors using (test_id, side, stratum)
{%- endmacro %}
