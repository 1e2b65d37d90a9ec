"""A project's settings, and which of them apply to which model."""
