{{ accuracy_by(['quartile']) }}
