"""A static analyzer for neural nets: dtypes, symbolic shapes and faults, without running them."""

from inferlint.errors import InferlintError
from inferlint.version import __version__ as __version__

__all__ = [
    "Constraint",
    "Cost",
    "Diagnostic",
    "Diff",
    "InferlintError",
    "InputRange",
    "Link",
    "Repair",
    "Report",
    "ValueInfo",
    "Why",
    "analyze",
    "annotate",
    "cost",
    "diff",
    "fix",
    "link",
    "why",
]

# The program cannot handle Ctrl-C until this package is imported. So it loads the engine on first
# use, and does without `typing`, which takes longer to import than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from inferlint.api import analyze, annotate, cost, diff, fix, link, why
    from inferlint.chains import Why
    from inferlint.compare.result import Diff
    from inferlint.costing import Cost
    from inferlint.diagnostics import Diagnostic
    from inferlint.fixes.result import Repair
    from inferlint.linking.result import Link
    from inferlint.report import Constraint, InputRange, Report, ValueInfo
else:
    _MODULES = {
        **dict.fromkeys(("analyze", "annotate", "cost", "diff", "fix", "link", "why"), "api"),
        **dict.fromkeys(("Constraint", "InputRange", "Report", "ValueInfo"), "report"),
        "Cost": "costing",
        "Diagnostic": "diagnostics",
        "Diff": "compare.result",
        "Link": "linking.result",
        "Repair": "fixes.result",
        "Why": "chains",
    }

    def __getattr__(name):
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return [*globals(), *_MODULES]
