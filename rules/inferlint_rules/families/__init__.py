"""What the dialects share. Importing a family registers no rule."""
