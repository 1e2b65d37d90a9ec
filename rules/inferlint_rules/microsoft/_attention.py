"""What the attention operators share: heads, masks and caches."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor, any_of, equal


def head_size(c: Context, hidden: Dim, heads: int, name: str) -> Dim:
    """The width of each head, when the last axis of an input is split among them."""
    c.require_attribute(heads >= 1, f"1 head or more, not {heads}")
    need = f"the hidden size {hidden} of {name} to divide into {heads} heads"
    c.require(equal(hidden % heads, 0), need, sizes=(hidden,))
    return hidden // heads


def require_one_of(c: Context, size: Dim, choices: tuple[Dim, ...], what: str) -> None:
    need = f"{what} to be {' or '.join(map(str, dict.fromkeys(choices)))}"
    if not c.admits(any_of(equal(size, choice) for choice in choices), need):
        c.fail(f"{need}, but it is {size}", sizes=(size, *choices))


def require_together(c: Context, first: Tensor | None, second: Tensor | None, names: str) -> None:
    c.require_attribute((first is None) == (second is None), f"both of {names}, or neither")


def require_score_bias(
    c: Context, bias: Tensor | None, batch: Dim, heads: int, queries: Dim, keys: Dim | None
) -> None:
    """A bias on the scores may be shared by the batch, by the heads, or by both."""
    if bias is not None:
        shape = c.require_shape(bias, (None, None, queries, keys), "attention_bias")
        require_one_of(c, shape[0], (batch, 1), "axis 0 of attention_bias")
        require_one_of(c, shape[1], (heads, 1), "axis 1 of attention_bias")


def cache_length(
    c: Context, key: Tensor | None, value: Tensor | None, batch: Dim, heads: int, width: Dim
) -> Dim:
    """The length of a pair of `[batch, heads, length, width]` caches, or 0 if there is none."""
    require_together(c, key, value, "past_key and past_value")
    if key is None:
        return 0
    shape = c.require_shape(key, (batch, heads, None, width), "past_key")
    return c.require_shape(value, shape, "past_value")[2]
