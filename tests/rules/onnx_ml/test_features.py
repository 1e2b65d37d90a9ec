from functools import partial

import numpy as np
from onnx import numpy_helper

from inferlint.testing import OpInfo, Sample, rule_tests

Op = partial(OpInfo, domain="ai.onnx.ml")
THREE = [1.0, 2.0, 3.0]
CATEGORIES = {"cats_int64s": [1, 2], "cats_strings": ["a", "b"]}
SHORTS = numpy_helper.from_array(np.array([1, 2], "int16"))

test_rules = rule_tests(
    Op("Binarizer", [Sample("float32[2,3]", threshold=0.5)]),
    Op(
        "ArrayFeatureExtractor",
        samples=[
            Sample("float32[2,5]", [4, 0, 1]),
            Sample("string[5]", "int64[2,3]"),
            Sample("int64[4,2,5]", 1),
        ],
        errors=[
            Sample("float32[2,5]", [5], match="index 5"),
            Sample("float32[2,5]", [-1], match="index -1"),
            Sample("float32[]", [0], match="rank 1 or more"),
        ],
    ),
    Op(
        "FeatureVectorizer",
        samples=[
            Sample("int64[4,3]", "int64[4,2,2]", inputdimensions=[2, 5]),
            Sample("float32[3]", inputdimensions=[3]),
        ],
        errors=[
            Sample("float32[2,3]", "float32[4,3]", inputdimensions=[3, 3], match="row count"),
            Sample("float32[2,3]", inputdimensions=[1, 2], match="one for each input"),
        ],
    ),
    Op(
        "Imputer",
        samples=[
            Sample("float32[2,3]", imputed_value_floats=THREE),
            Sample("int64[4]", imputed_value_int64s=[1]),
            Sample("float32[2,4]", imputed_value_floats=THREE, warning="1 imputed value or 4"),
        ],
        errors=[
            Sample("int64[2,3]", imputed_value_floats=THREE, match="same kind"),
            Sample("float32[2,3]", match="exactly one"),
        ],
    ),
    Op(
        "Scaler",
        samples=[
            Sample("int64[2,3]", scale=THREE, offset=THREE),
            Sample("float64[4]", scale=[1.0], offset=[0.0]),
        ],
        errors=[
            Sample("float32[2,4]", scale=THREE, offset=THREE, match="feature count"),
            Sample("float32[2,3]", scale=THREE, offset=[0.0], match="3 offset"),
        ],
    ),
    Op(
        "Normalizer",
        samples=[Sample("int64[2,3]", norm="L1"), Sample("float64[3]")],
        errors=[
            Sample("float32[2,3,4]", match="rank"),
            Sample("float32[3]", norm="L3", match="L3"),
        ],
    ),
    Op(
        "OneHotEncoder",
        samples=[
            Sample("string[2,4]", cats_strings=["a", "b", "c"]),
            Sample("float32[]", cats_int64s=[0, 1]),
        ],
        errors=[Sample("int64[2]", match="exactly one", **CATEGORIES)],
    ),
    Op(
        "CategoryMapper",
        samples=[Sample("string[2,3]", **CATEGORIES), Sample("int64[0]", **CATEGORIES)],
        errors=[Sample("int64[2]", cats_int64s=[1, 2], cats_strings=["a"], match="2 cats_strings")],
    ),
    Op(
        "LabelEncoder",
        samples=[
            Sample("string[2,3]", classes_strings=["a"], default_int64=0, opset=1),
            Sample("int64[2]", keys_int64s=[1, 2, 3], values_floats=THREE, opset=2),
            Sample(
                "string[2]",
                keys_strings=["a", "b"],
                values_tensor=SHORTS,
                default_tensor=numpy_helper.from_array(np.array([0], "int16")),
            ),
        ],
        errors=[
            Sample("int64[2]", keys_strings=["a"], values_int64s=[1], match="like its keys"),
            Sample("int64[2]", keys_int64s=[1], values_floats=THREE, match="one value for each"),
        ],
    ),
)
