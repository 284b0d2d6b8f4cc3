"""Bridging the Digital Divide (Nwatu, Ignat and Mihalcea, 2023): its analyses and figures."""
