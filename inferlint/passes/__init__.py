"""What is derived from a finished analysis. Each pass only reads it, and makes no sentences."""
