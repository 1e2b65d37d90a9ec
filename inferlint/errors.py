"""The one exception that inferlint raises."""


class InferlintError(Exception):
    """The job could not be done: a file is unreadable or an argument is wrong.

    Faults in a model are never raised. They are diagnostics in the report.
    """
