{{ rich_minus_poor(ref('int_quartile_figures'), ['model', 'prompt', 'metric'], 'estimate') }}
order by all
