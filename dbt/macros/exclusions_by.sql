{#
    Rows lost to faults in each group. A group is uneven when it lost at least two rows, at twice
    the rate of all other groups or more, and by over two standard errors of a difference of shares.
#}
{% macro exclusions_by(key) -%}
    with fates as (
        select {{ key }}, false as is_fault from {{ ref('images') }}
        union all
        select {{ key }}, is_fault from {{ ref('excluded_images') }} where category != 'sample'
    ),

    counts as (
        select
            {{ key }},
            count(*) as catalog_rows,
            count(*) filter (where is_fault) as excluded,
            excluded / catalog_rows as excluded_share,
            nullif(sum(catalog_rows) over () - catalog_rows, 0) as other_rows,
            (sum(excluded) over () - excluded) / other_rows as other_share,
            sum(excluded) over () / sum(catalog_rows) over () as overall_share
        from fates
        where {{ key }} is not null
        group by {{ key }}
    )

    select
        {{ key }},
        catalog_rows,
        excluded,
        excluded_share,
        coalesce(
            excluded >= 2
            and excluded_share >= 2 * other_share
            and excluded_share - other_share
            > 2 * sqrt(overall_share * (1 - overall_share) * (1 / catalog_rows + 1 / other_rows)),
            false
        ) as is_uneven
    from counts
    order by all
{%- endmacro %}
