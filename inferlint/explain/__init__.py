"""Puts findings into words: the shapes on both sides, and where each came from."""
