"""Helpers for what people read. Knows nothing of models."""
