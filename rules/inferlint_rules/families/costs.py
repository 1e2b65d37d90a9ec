"""The multiply-accumulates of the operators that have any. Biases do not count."""

from __future__ import annotations

from inferlint.rules import CostContext, Dim, Tensor, cost_rule, product


def matrix_products(*op_types: str, domain: str = "") -> None:
    """Each element of the result sums over a row of the first input, or of its transpose."""

    @cost_rule(*op_types, domain=domain)
    def summed(c: CostContext, a: Tensor) -> Dim:
        is_transposed = a.rank > 1 and (c.attributes.get("transA") or c.attributes.get("trans_a"))
        rows = 0 if c.attributes.get("transBatchA") else -2
        return product(c.shape) * a.shape[rows if is_transposed else -1]


def convolutions(*op_types: str, weight: int = 1, domain: str = "") -> None:
    """Each element of the result applies one filter of the input at this position."""

    @cost_rule(*op_types, domain=domain)
    def filtered(c: CostContext, *inputs: Tensor) -> Dim:
        return product(c.shape) * product(inputs[weight].shape[1:])


def transposed_convolutions(*op_types: str, domain: str = "") -> None:
    """Each element of the input is spread by one filter."""

    @cost_rule(*op_types, domain=domain)
    def spread(c: CostContext, x: Tensor, w: Tensor) -> Dim:
        return x.size * product(w.shape[1:])


def recurrences(*op_types: str, domain: str = "") -> None:
    """Each step of each sample meets every weight once."""

    @cost_rule(*op_types, domain=domain)
    def stepped(c: CostContext, x: Tensor, w: Tensor, r: Tensor) -> Dim:
        return x.shape[0] * x.shape[1] * (w.size + r.size)


def attention_macs(queries: Dim, outputs: Dim, keys: Dim) -> Dim:
    """Each element of a query meets each key, and of an output each value, masked or not."""
    return (queries + outputs) * keys


def uncounted(*op_types: str, domain: str = "") -> None:
    """They compute products, but by an algorithm or a layout that has no formula here."""

    @cost_rule(*op_types, domain=domain)
    def unknown(c: CostContext) -> Dim:
        c.give_up("its products have no formula")
