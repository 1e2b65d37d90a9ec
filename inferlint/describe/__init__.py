"""Puts findings and traces into words, as plain data that stands without the analysis."""
