"""Ways to change a photo for an experiment. docs/extending.md says how to add one.

`--help` reads this table, so this module imports nothing.
"""

# The module of each name defines `CHANGE`. The text is what `--condition` takes for it.
CHANGES = {
    "exposure": "exposure:STOPS",
    "blur": "blur:SHARE_OF_SHORT_SIDE",
    "jpeg": "jpeg:QUALITY",
    "resolution": "resolution:PIXELS",
    "python": "python:FILE:NAME",
}
