"""Operators whose output is like an input."""

from __future__ import annotations

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.axes import by_element


def identical_to_input(
    *op_types: str, dtype: str | None = None, since: int = 1, domain: str = ""
) -> None:
    """The output has the shape of the first input, and its dtype unless another is given."""

    @rule(*op_types, since=since, domain=domain)
    def identical(c: Context, x: Tensor) -> Tensor:
        return x.with_dtype(dtype or x.dtype)


def pointwise(*op_types: str, dtype: str | None = None, domain: str = "") -> None:
    """As `identical_to_input`, where each element of the output depends on that of the input."""
    identical_to_input(*op_types, dtype=dtype, domain=domain)
    by_element(*op_types, domain=domain)
