"""What the operators of `ai.onnx.ml` have in common: rows of features, and lists in attributes."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor
from inferlint_rules.families.tolerance import tolerate

DOMAIN = "ai.onnx.ml"

_DTYPES = {int: "int64", float: "float32", str: "string"}
_POST_TRANSFORMS = ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT")


def rows_and_features(c: Context, x: Tensor) -> tuple[Dim, Dim]:
    """The sizes of a batch of examples. A vector is one example."""
    if not x.ranked:
        return c.unknown_size(), c.unknown_size()
    c.require_rank(x, (1, 2), "X")
    return x.shape[0] if x.rank == 2 else 1, x.shape[-1]


def length(c: Context, name: str) -> Dim:
    """The entry count of an attribute that is a list or a tensor; 0 if it is left out."""
    value = c.attributes.get(name, ())
    return value.size if isinstance(value, Tensor) else len(value)


def listed(c: Context, *names: str) -> Tensor:
    """The type of the one of these attributes that has entries, as a vector."""
    given = [name for name in names if length(c, name) != 0]
    need = f"exactly one of the attributes {', '.join(names)}, but has {len(given)}"
    c.require_attribute(len(given) == 1, need)
    value = c.attributes[given[0]]
    dtype = value.dtype if isinstance(value, Tensor) else _DTYPES[type(value[0])]
    return Tensor(dtype, (length(c, given[0]),))


def class_labels(c: Context, numbers: str) -> Tensor:
    """As `listed`, for a classifier that prefers its strings to its numbers if it has both."""
    if length(c, numbers) != 0 and length(c, "classlabels_strings") != 0:
        tolerate(c, f"either {numbers} or classlabels_strings, not both")
        return listed(c, "classlabels_strings")
    return listed(c, numbers, "classlabels_strings")


def require_length(c: Context, name: str, count: Dim, reason: str) -> None:
    """`reason` says why so many: "one for each class"."""
    has = length(c, name)
    c.require_attribute(has == count, f"{count} {name}, {reason}, but has {has}")


def require_enough(c: Context, name: str, count: Dim, reason: str) -> None:
    """As `require_length`, for a list of which onnxruntime leaves the rest unread."""
    has = length(c, name)
    if c.decide(has > count):
        tolerate(c, f"{count} {name}, {reason}, but has {has}")
    else:
        require_length(c, name, count, reason)


def require_post_transform(c: Context) -> None:
    c.require_choice(c.attributes.get("post_transform", "NONE"), _POST_TRANSFORMS, "post_transform")


def classified(rows: Dim, labels: Tensor, scores: Dim) -> tuple[Tensor, Tensor]:
    """A classifier's outputs: the label of each example, and its scores."""
    return labels.with_shape((rows,)), Tensor("float32", (rows, scores))
