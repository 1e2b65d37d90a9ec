"""Values that may be absent."""

from __future__ import annotations

from inferlint.rules import Context, Declared, OptionalOf, Tensor, Value, rule, scalar


@rule("Optional")
def optional(c: Context, x: Value | None = None, *, type: Declared | None = None) -> OptionalOf:
    if x is not None:
        return OptionalOf(x, present=True)
    if type is None:
        c.fail("an input, or the attribute 'type'", code="invalid-node")
    return OptionalOf(c.instantiate(type), present=False)


@rule("OptionalHasElement")
def optional_has_element(c: Context, x: Value | None = None) -> Tensor:
    present = x.present if isinstance(x, OptionalOf) else x is not None
    return Tensor("bool", ()) if present is None else scalar("bool", present)


@rule("OptionalGetElement")
def optional_get_element(c: Context, x: Value) -> Value:
    if not isinstance(x, OptionalOf):
        return x
    c.require(x.present is not False, "an optional that has an element, but it is always empty")
    return x.item
