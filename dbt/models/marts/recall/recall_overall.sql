{{ recall_by([]) }}
