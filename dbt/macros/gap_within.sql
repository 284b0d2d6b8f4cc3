{#
    Rich minus poor inside each `stratum`, averaged with Mantel-Haenszel weights: a stratum counts
    by how much it has of both quartiles, and one that has only one of them counts for nothing.
    The interval is again the jackknife: the same ratio, with one household's rows taken out.
#}
{% macro gap_within(stratum) -%}
    with parts as (
        select
            model, prompt, metric, household, {{ stratum }} as stratum,
            sum(weight * cast(quartile = 'rich' as int)) as rich_size,
            sum(weight * cast(quartile = 'poor' as int)) as poor_size,
            sum(weight * outcome * cast(quartile = 'rich' as int)) as rich_total,
            sum(weight * outcome * cast(quartile = 'poor' as int)) as poor_total
        from {{ ref('int_gap_outcomes') }}
        group by all
    ),

    strata as (
        select
            model, prompt, metric, stratum,
            sum(rich_size) as rn,
            sum(poor_size) as pn,
            sum(rich_total) as rt,
            sum(poor_total) as pt,
            (rt * pn - pt * rn) / (rn + pn) as numerator,
            rn * pn / (rn + pn) as denominator
        from parts
        group by model, prompt, metric, stratum
        having rn > 0 and pn > 0
    ),

    totals as (
        select
            model, prompt, metric,
            count(*) as strata,
            sum(numerator) as numerator,
            sum(denominator) as denominator
        from strata
        group by all
    ),

    leave_one_out as (
        select
            model, prompt, metric,
            sum(rich_size) > 0 as is_rich,
            sum(numerator - (
                (rt - rich_total) * (pn - poor_size) - (pt - poor_total) * (rn - rich_size)
            ) / (rn + pn - rich_size - poor_size)) as numerator_lost,
            sum(denominator - (
                (rn - rich_size) * (pn - poor_size)
            ) / (rn + pn - rich_size - poor_size)) as denominator_lost
        from parts
        inner join strata using (model, prompt, metric, stratum)
        where rn + pn > rich_size + poor_size
        group by model, prompt, metric, household
    ),

    jackknife as (
        select
            model, prompt, metric, strata,
            numerator / denominator as gap,
            count(*) filter (where not is_rich) as poor_households,
            count(*) filter (where is_rich) as rich_households,
            least(poor_households, rich_households) as fewest,
            fewest < {{ setting('min_households') }} as is_thin_evidence,
            (count(*) - 1) * var_pop(
                (numerator - numerator_lost) / nullif(denominator - denominator_lost, 0)
            ) as variance,
            {{ t_critical('fewest - 1') }} as t
        from totals
        inner join leave_one_out using (model, prompt, metric)
        group by model, prompt, metric, strata, numerator, denominator
    ),

    margins as (
        select
            *,
            case
                when is_thin_evidence then null
                -- Rates that never vary get Wilson's margin for an event that no household showed.
                when metric = 'recall' and variance < 1e-20 then t * t / (fewest + t * t)
                else t * sqrt(variance)
            end as margin
        from jackknife
    )

    select
        model, prompt, metric, strata, gap,
        case when margin is not null then greatest(-1, gap - margin) end as ci_low,
        case when margin is not null then least(1, gap + margin) end as ci_high,
        poor_households, rich_households, is_thin_evidence
    from margins
{%- endmacro %}
