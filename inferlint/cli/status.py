"""The exit statuses, besides 0 for a clean result."""

FINDINGS, FAILED = 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141
"""What a shell reports for SIGINT and SIGPIPE."""
