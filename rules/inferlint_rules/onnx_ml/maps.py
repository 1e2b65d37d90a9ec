"""Operators that turn maps into tensors, and back."""

from __future__ import annotations

from inferlint.rules import Context, Opaque, SequenceOf, Tensor, rule
from inferlint_rules.onnx_ml._shared import DOMAIN, listed, rows_and_features

_CASTS = {"TO_FLOAT": "float32", "TO_INT64": "int64", "TO_STRING": "string"}


@rule("ZipMap", domain=DOMAIN)
def zip_map(c: Context, x: Tensor) -> SequenceOf:
    labels = listed(c, "classlabels_int64s", "classlabels_strings")
    rows, scores = rows_and_features(c, x)
    c.require_equal(scores, labels.size, "the column count of X, one for each label,")
    return SequenceOf(Opaque(f"map({labels.dtype},float32)"), rows)


@rule("DictVectorizer", domain=DOMAIN)
def dict_vectorizer(c: Context, x: Opaque) -> Tensor:
    key, value = x.type_name.removeprefix("map(").removesuffix(")").split(",")
    vocabulary = listed(c, "int64_vocabulary", "string_vocabulary")
    c.require_dtype(vocabulary, key, f"its vocabulary, like the keys of {x},")
    return Tensor(value, (1, vocabulary.size))


@rule("CastMap", domain=DOMAIN)
def cast_map(
    c: Context, x: Opaque, *, cast_to: str = "TO_FLOAT", map_form: str = "DENSE", max_map: int = 1
) -> Tensor:
    dtype = _CASTS[c.require_choice(cast_to, list(_CASTS), "cast_to")]
    if c.require_choice(map_form, ("DENSE", "SPARSE"), "map_form") == "DENSE":
        return Tensor(dtype, (1, c.data_dependent()))
    c.require_attribute(max_map >= 1, f"a max_map of 1 or more, not {max_map}")
    return Tensor(dtype, (1, max_map))
