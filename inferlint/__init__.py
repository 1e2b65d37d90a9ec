"""A static analyzer for neural nets: dtypes, symbolic shapes and faults, without running them."""

# These two share their names with their modules, which would take their place if imported later.
from inferlint.annotate import annotate
from inferlint.diff import diff
from inferlint.errors import InferlintError

__all__ = [
    "Constraint",
    "Diagnostic",
    "InferlintError",
    "Report",
    "ValueInfo",
    "analyze",
    "annotate",
    "diff",
]
__version__ = "0.1.0"

# The program cannot handle Ctrl-C until this package is imported. So it loads the engine on first
# use, and does without `typing`, which takes longer to import than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from inferlint.api import analyze
    from inferlint.diagnostics import Diagnostic
    from inferlint.report import Constraint, Report, ValueInfo
else:
    _MODULES = {
        "analyze": "api",
        "Diagnostic": "diagnostics",
        "Constraint": "report",
        "Report": "report",
        "ValueInfo": "report",
    }

    def __getattr__(name):
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return [*globals(), *_MODULES]
