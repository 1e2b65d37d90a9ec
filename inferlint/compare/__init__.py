"""Whether two nets are the same, whatever their names and the order of their nodes."""
