{{ recall_by(['region']) }}
