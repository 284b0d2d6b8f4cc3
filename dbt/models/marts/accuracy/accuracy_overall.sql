{{ accuracy_by([]) }}
