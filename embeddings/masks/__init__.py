"""Masks as files: reading them, and telling whether they have changed."""
