{{ recall_by(['topic', 'quartile']) }}
