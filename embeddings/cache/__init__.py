"""Caches of vectors, answers and other outputs, keyed by the content of each photo or text."""
