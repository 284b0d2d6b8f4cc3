{#
    `observed` has test_id, side, stratum, weight and sample_weight. Side 0 keeps its weights, and
    each other side takes on its mix of strata. `sides` is how many a test has.
#}
{% macro label_matched(observed, sides) -%}
    with sizes as (
        select
            test_id,
            side,
            stratum,
            {{ weight_sums() }}
        from {{ observed }}
        group by all
    ),

    ratios as (
        select
            *,
            max(mass) filter (where side = 0) over of_stratum / mass as ratio
        from sizes
        window of_stratum as (partition by test_id, stratum)
        qualify count(*) over of_stratum = {{ sides }}
    ),

    -- Intervals take a rate's weight for its trials, so it must add up to Kish's effective size
    -- once the aggregation has applied the sampling weights.
    factors as (
        select
            test_id,
            side,
            stratum,
            ratio * sum(ratio * squares) over of_side / sum(ratio * ratio * squares) over of_side
                as factor
        from ratios
        window of_side as (partition by test_id, side)
    )

    select observed.* replace (observed.weight * factors.factor as weight)
    from {{ observed }} as observed
    inner join factors using (test_id, side, stratum)
{%- endmacro %}
