"""The user's catalog files, read into one table in which every row is accounted for."""
