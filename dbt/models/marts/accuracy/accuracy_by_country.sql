{{ accuracy_by(['country']) }}
