"""A page about a model: one file, which needs no network."""
