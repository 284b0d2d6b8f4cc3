"""The parts of index.html: the rows that Python packs, and the scripts in `web/` that show them."""
