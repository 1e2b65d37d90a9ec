"""Operators that select, rescale and encode features."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Dim, Tensor, is_float, rule, unequal
from inferlint_rules.families.identical import pointwise
from inferlint_rules.families.layout import require_indices
from inferlint_rules.families.tolerance import tolerate
from inferlint_rules.onnx_ml._shared import DOMAIN, length, listed, require_length

pointwise("Binarizer", domain=DOMAIN)


@rule("ArrayFeatureExtractor", domain=DOMAIN)
def array_feature_extractor(c: Context, x: Tensor, indices: Tensor) -> Tensor:
    c.require_min_rank(x, 1, "X")
    require_indices(c, indices, x.shape[-1], negative=False)
    return x.with_shape((*(x.shape[:-1] or (1,)), indices.size))


@rule("FeatureVectorizer", domain=DOMAIN)
def feature_vectorizer(c: Context, *inputs: Tensor, inputdimensions: Sequence[int]) -> Tensor:
    """Each input is cut or padded to its stated width."""
    require_length(c, "inputdimensions", len(inputs), "one for each input")
    c.require_attribute(min(inputdimensions) >= 0, "inputdimensions of 0 or more")
    rows = inputs[0].shape[0] if inputs[0].rank > 1 else 1
    for index, x in enumerate(inputs):
        c.require_min_rank(x, 1, f"input {index}")
        own = x.shape[0] if x.rank > 1 else 1
        rows = c.require_equal(own, rows, f"the row count of input {index}")
    return Tensor("float32", (rows, sum(inputdimensions)))


@rule("Imputer", domain=DOMAIN)
def imputer(c: Context, x: Tensor) -> Tensor:
    values = listed(c, "imputed_value_floats", "imputed_value_int64s")
    if is_float(values.dtype) != is_float(x.dtype):
        need = f"imputed values of the same kind as {x}, but they are {values.dtype}"
        c.fail(need, code="dtype-mismatch")
    features = _features(c, x)
    if values.size != 1 and c.decide(unequal(features, values.size)):  # The first serves all.
        tolerate(c, f"1 imputed value or {features}, one for each feature, but has {values.size}")
    return x.blank()


@rule("Scaler", domain=DOMAIN)
def scaler(c: Context, x: Tensor) -> Tensor:
    scale = listed(c, "scale")
    require_length(c, "offset", scale.size, "one for each scale")
    features = _features(c, x)
    if scale.size != 1:
        c.require_equal(features, scale.size, "the feature count of X, one for each scale,")
    return x.with_dtype("float32")


@rule("Normalizer", domain=DOMAIN)
def normalizer(c: Context, x: Tensor, *, norm: str = "MAX") -> Tensor:
    c.require_choice(norm, ("MAX", "L1", "L2"), "norm")
    c.require_rank(x, (1, 2), "X")
    return x.with_dtype("float32")


@rule("OneHotEncoder", domain=DOMAIN)
def one_hot_encoder(c: Context, x: Tensor) -> Tensor:
    return Tensor("float32", (*x.shape, listed(c, "cats_int64s", "cats_strings").size))


@rule("CategoryMapper", domain=DOMAIN)
def category_mapper(c: Context, x: Tensor) -> Tensor:
    require_length(c, "cats_strings", length(c, "cats_int64s"), "one for each of cats_int64s")
    return swap_label_type(c, x)


@rule("LabelEncoder", domain=DOMAIN)
def swap_label_type(c: Context, x: Tensor) -> Tensor:
    return x.with_dtype("int64" if x.dtype == "string" else "string")


@rule("LabelEncoder", since=2, domain=DOMAIN)
def label_encoder(c: Context, x: Tensor) -> Tensor:
    kinds = ("floats", "int64s", "strings", "tensor")[: 4 if c.opset >= 4 else 3]
    keys, values = (listed(c, *(f"{side}_{kind}" for kind in kinds)) for side in ("keys", "values"))
    c.require_dtype(x, keys.dtype, "X, like its keys,")
    need = f"one value for each of its {keys.size} keys, but has {values.size}"
    c.require_attribute(keys.size == values.size, need)
    return x.with_dtype(values.dtype)


def _features(c: Context, x: Tensor) -> Dim:
    c.require_min_rank(x, 1, "X")
    return x.shape[min(x.rank - 1, 1)]
