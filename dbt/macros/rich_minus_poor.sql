{#
    The rich quartile's `value` minus the poor one's. Its interval joins the arms of their two
    intervals in quadrature (Newcombe's method), so it keeps their skew and never has zero width.
#}
{% macro rich_minus_poor(relation, keys, value) -%}
    select
        {% for key in keys %}rich.{{ key }}, {% endfor %}
        poor.{{ value }} as poor,
        rich.{{ value }} as rich,
        rich.{{ value }} - poor.{{ value }} as gap,
        gap - sqrt(
            pow(rich.{{ value }} - rich.ci_low, 2) + pow(poor.ci_high - poor.{{ value }}, 2)
        ) as ci_low,
        gap + sqrt(
            pow(rich.ci_high - rich.{{ value }}, 2) + pow(poor.{{ value }} - poor.ci_low, 2)
        ) as ci_high,
        poor.households as poor_households,
        rich.households as rich_households,
        poor.is_thin_evidence or rich.is_thin_evidence as is_thin_evidence
    from {{ relation }} as rich
    inner join {{ relation }} as poor using ({{ keys | join(', ') }})
    where rich.quartile = 'rich' and poor.quartile = 'poor'
{%- endmacro %}
