"""Small helpers that every layer may use: errors, formatting, safe writes and helper processes."""
