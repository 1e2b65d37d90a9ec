"""From a changed model to files."""
