"""The experiment of [conditions]: the same photos, changed in one way at a time.

It runs after the clean audit, and writes nothing that the clean audit reads.
"""
