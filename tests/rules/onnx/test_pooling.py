import onnx.parser
import pytest

from inferlint import analyze
from inferlint.testing import OpInfo, Sample, rule_tests

X = "float32[2,3,7,8]"
POOLED, INDICES = "float32[2,3,4]", "int64[2,3,4]"

test_rules = rule_tests(
    *(
        OpInfo(
            op_type,
            samples=[
                Sample(X, kernel_shape=[3, 2], strides=[2, 3], pads=[1, 0, 2, 1]),
                Sample(X, kernel_shape=[2, 2], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1),
                Sample(X, kernel_shape=[3, 3], strides=[2, 2], auto_pad="VALID", ceil_mode=1),
                Sample(X, kernel_shape=[3, 3], strides=[2, 2], auto_pad="SAME_UPPER"),
                Sample(X, kernel_shape=[2, 3], dilations=[3, 2]),
                Sample(X, kernel_shape=[8, 8]),
                Sample("float32[0,3,5]", kernel_shape=[2], opset=7),
                Sample(X, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=2, warning="ceil_mode"),
                Sample(X, kernel_shape=[2, 2], auto_pad="VALID", pads=[1] * 4, warning="not both"),
            ],
            errors=[
                Sample(X, kernel_shape=[9, 2], match="window of 9 to fit a padded size of 7"),
                Sample(X, kernel_shape=[2], match="2 kernel sizes"),
                Sample(X, kernel_shape=[2, 2], pads=[2, 0, 0, 0], match="pads smaller"),
                Sample(X, kernel_shape=[2, 2], auto_pad="SAME", match="auto_pad"),
                Sample("float32[1,0,4]", kernel_shape=[2], match="no empty axis"),
                Sample(X, kernel_shape=[2, 2], auto_pad="VALID", pads=[0, 0], match="4 pads"),
            ],
        )
        for op_type in ("MaxPool", "AveragePool", "LpPool")
    ),
    OpInfo(
        "MaxPool",
        samples=[Sample(X, kernel_shape=[2, 2], outputs=2)],
        errors=[Sample(X, kernel_shape=[2, 2], storage_order=2, match="storage_order")],
    ),
    *(
        OpInfo(
            op_type,
            samples=[Sample(X), Sample("float32[0,3,5]")],
            errors=[Sample("float32[2,3]", match="rank 3 or more")],
            opset=21,
        )
        for op_type in ("GlobalMaxPool", "GlobalAveragePool", "GlobalLpPool")
    ),
    OpInfo(
        "MaxUnpool",
        samples=[
            Sample(POOLED, INDICES, kernel_shape=[3], strides=[2], pads=[1, 0]),
            Sample(POOLED, INDICES, [2, 3, 9], kernel_shape=[2], strides=[2]),
            Sample(
                "float32[1,1,2,2]",
                "int64[1,1,2,2]",
                [1, 1, 2, 9],
                kernel_shape=[2, 2],
                strides=[2, 2],
            ),
        ],
        errors=[
            Sample(POOLED, "int64[2,3,5]", kernel_shape=[2], match="axis 2 of I to be 4"),
            Sample(POOLED, INDICES, [2, 1, 9], kernel_shape=[2], match="channel count"),
            Sample(
                POOLED, INDICES, [2, 3, 7], kernel_shape=[2], strides=[2], match="the 8 elements"
            ),
        ],
        opset=21,
    ),
)


@pytest.mark.parametrize(
    ("size", "attributes", "opset", "pooled", "warning"),
    [
        (5, "pads = [1, 1], ceil_mode = 1", 17, 3, "size 3 in onnxruntime, but 4 by"),
        (5, "pads = [1, 1], ceil_mode = 1", 22, 3, None),
        (6, "pads = [1, 1], ceil_mode = 1", 17, 4, None),
        (5, 'auto_pad = "VALID", ceil_mode = 1', 22, 3, "size 3 in onnxruntime, but 2 by"),
        (6, 'auto_pad = "SAME_UPPER", dilations = [3]', 22, 3, "size 2 in onnxruntime, but 3 by"),
        (1, "pads = [0, 0]", 22, 1, "size 1 in onnxruntime, but 0 by"),
        (1, "dilations = [2]", 22, 0, "its output is empty"),
        ("n", "pads = [0, 0]", 22, "max(n // 2, 1)", None),
        ("n", "ceil_mode = 1", 17, "(n + 1) // 2", None),
    ],
)
def test_warns_only_where_the_spec_provably_differs(size, attributes, opset, pooled, warning):
    report = analyze(
        onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : {opset}]>
        g (float[1,1,{size}] x) => (float[?,?,?] y) {{
            y = MaxPool <kernel_shape = [2], strides = [2], {attributes}> (x)
        }}""")
    )
    assert report.values["y"].shape[2] == pooled
    messages = [d.message for d in report.diagnostics if d.severity != "note"]
    assert [warning in message for message in messages] == [True] * bool(warning)
