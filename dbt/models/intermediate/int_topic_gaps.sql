{{ rich_minus_poor(ref('recall_by_topic_quartile'), ['model', 'prompt', 'topic'], 'recall') }}
