"""Measurements of speed, memory and interval coverage. Run one with `python -m benchmarks.NAME`."""
