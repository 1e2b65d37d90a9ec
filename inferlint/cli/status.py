"""The exit statuses, besides 0 for a clean result."""

FINDINGS, FAILED = 1, 2
INTERRUPTED, PIPE_CLOSED, TERMINATED = 130, 141, 143
"""What a shell reports for SIGINT, SIGPIPE and SIGTERM."""
