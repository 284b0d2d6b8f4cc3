with leading_metric as (
    select
        arg_min(metric, position) as metric,
        count(*) as models
    from {{ ref('int_metric_roles') }}
    where is_lead
)

select
    leading_metric.metric,
    chosen.model,
    chosen.longer_share,
    case
        when leading_metric.metric = {{ setting('ranking_metric') }}
            then format(
                'The lead metric is {}, as the settings ask, and {} is judged too.',
                if(leading_metric.metric = 'contains', '“contains”', 'exact match'),
                if(leading_metric.metric = 'contains', 'exact match', '“contains”')
            )
        when leading_metric.metric = 'contains'
            then format(
                'The lead metric is “contains”, because {} gives long answers: {:.0f}% of those '
                || 'that contain a reference have further words. Exact match is judged too.',
                -- A model's card has this sentence, so it must not name another model.
                if(leading_metric.models = 1, 'the model', 'one of the models'),
                100 * chosen.longer_share
            )
        else format(
            'The lead metric is exact match, because the answers are short: {} of those that '
            || 'contain a reference have further words. “Contains” is judged too.',
            if(
                chosen.longer_share = 0,
                'none', format('at most {:.0f}%', ceil(round(100 * chosen.longer_share, 6)))
            )
        )
    end as reason
from leading_metric
cross join {{ ref('int_open_answer_leads') }} as chosen
where leading_metric.metric in ('exact_match', 'contains')
