{{ recall_by(['quartile']) }}
