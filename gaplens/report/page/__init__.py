"""index.html: Python packs warehouse rows into it, and the scripts in `web/` show them."""
