{{ accuracy_by(['region']) }}
