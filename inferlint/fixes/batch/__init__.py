"""Frees a frozen batch: each step gets the form that it has on a batch of any size."""
