{#
    `spread` is the variance of a difference times the clusters of a level. `tail` is the chance of
    a false alarm on one side, and `miss` that of no verdict where the truth is `distance` from the
    limit. An interval may also be moved by `shift` over the number of clusters.
#}
{% macro clusters_needed(spread, distance, tail, miss, shift=0) -%}
    {%- set z = 't_critical(' ~ tail ~ ', 1e9)' -%}
    {%- set noise = '(sqrt(' ~ spread ~ ') * (' ~ z ~ ' + t_critical(' ~ miss ~ ', 1e9)))' -%}
    -- This solves distance = noise / sqrt(n) + shift / n. The last term allows for Student's t.
    ceil(
        pow(
            ({{ noise }} + sqrt(pow({{ noise }}, 2) + 4 * {{ distance }} * {{ shift }}))
            / nullif(2 * {{ distance }}, 0), 2
        ) + pow({{ z }}, 2) / 2
    )
{%- endmacro %}

{# A gate is passed only if each of its levels passes, so they share the chance of a miss. #}
{% macro gate_miss(power, levels) -%}
    (1 - pow({{ power }}, 1 / ({{ levels }})))
{%- endmacro %}

{# The `shift` of `loss_margin`, for a rate whose clusters have `per_cluster` trials on average. #}
{% macro gate_shift(per_cluster, typical_size) -%}
    pow(t_critical(0.025, 1e9), 2) / 2
    * (1 + 0.05 * greatest(0, {{ typical_size }} - 1)) / ({{ per_cluster }})
{%- endmacro %}
