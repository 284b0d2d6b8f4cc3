{#
    `sums` has series_id, level_id, cluster_id, observations, size and total. `copies` may name a
    column that says for how many clusters a row stands, as `alike_merged` gives. With
    `is_weighted`, size and total carry the sampling weights, and `sums` has those of `weight_sums`.
#}
{% macro jackknife(sums, copies=1, is_weighted=false) -%}
    with ratios as (
        select
            series_id,
            level_id,
            {% if is_weighted %}{{ weighting(copies) }},{% endif %}
            sum({{ copies }}) as clusters,
            sum({{ copies }} * size) as level_size,
            sum({{ copies }} * total) / nullif(level_size, 0) as estimate
        from {{ sums }}
        group by all
    )

    select
        series_id,
        level_id,
        cluster_id,
        {% if copies != 1 %}{{ copies }},{% endif %}
        observations,
        {% if is_weighted %}
            sums.size / coalesce(mass_per_trial, 1) as size,
            mass_per_trial,
            efficiency,
        {% else %}
            size,
        {% endif %}
        estimate,
        sqrt(1 - 1 / clusters) * (total - sums.size * estimate) / nullif(level_size - sums.size, 0)
            as influence,
        true as is_counted,
        cast(null as double) as trials
    from {{ sums }} as sums
    inner join ratios using (series_id, level_id)
{%- endmacro %}


{% macro left_out(deviation, rest, clusters) -%}
    coalesce(sqrt(1 - 1 / {{ clusters }}) * ({{ deviation }}) / nullif({{ rest }}, 0), 0)
{%- endmacro %}

{# `influences` has an aggregation's columns, with most_trials in place of trials. #}
{% macro with_trials(influences) -%}
    with worth as (
        select
            series_id,
            level_id,
            least(min(most_trials), case
                when sum(influence * influence) > 1e-20
                    then min(estimate * (1 - estimate)) / sum(influence * influence)
            end) as trials
        from {{ influences }}
        group by all
    )

    select * exclude (most_trials) from {{ influences }}
    inner join worth using (series_id, level_id)
{%- endmacro %}
