"""A static analyzer for neural nets: dtypes, symbolic shapes and faults, without running them."""

from inferlint.annotate import annotate
from inferlint.api import analyze
from inferlint.diagnostics import Diagnostic
from inferlint.errors import InferlintError
from inferlint.report import Constraint, Report, ValueInfo

__all__ = [
    "Constraint",
    "Diagnostic",
    "InferlintError",
    "Report",
    "ValueInfo",
    "analyze",
    "annotate",
]
__version__ = "0.1.0"
