{#
    `rows` has gap_id, cluster_id, and any other `ids`. Of those that are `mergeable`, alone in their
    clusters and alike but for their ids, one stays, with `copies` for how many it stands for.
#}
{% macro alike_merged(rows, ids, mergeable='true') -%}
    with marked as (
        select
            *,
            -- People tie clusters together.
            {{ mergeable }} and not exists (from {{ ref('int_cluster_people') }})
            and count(*) over (partition by gap_id, cluster_id) = 1 as is_alone
        from {{ rows }}
    )

    select
        * exclude (is_alone),
        1 as copies
    from marked
    where not is_alone
    union all by name
    select
        * exclude (is_alone, {{ ids | join(', ') }}),
        {% for id in ids %}min({{ id }}) as {{ id }}, {% endfor %}
        count(*) as copies
    from marked
    where is_alone
    group by all
{%- endmacro %}
