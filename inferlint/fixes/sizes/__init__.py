"""Frees heights, widths and lengths. That cannot be proved right, so it says what it assumes."""
