import pytest

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op
from tests.rules.caffe2.ragged import in_place, ints

FIELDS = ["label", "ids:lengths", "ids:values", "ids:scores"]
COLUMNS = "float32[3,2]", ints(1, 0, 3), "int64[4]", "float32[4]"

test_calls = table(
    Call(
        "TrimDataset",
        *COLUMNS,
        fields=FIELDS,
        multiple_of=2,
        in_place=in_place(4),
        gives=["float32[2,2]", "int32[2]", "int64[1]", "float32[1]"],
        exact=False,
    ),
    Call("CheckDatasetConsistency", *COLUMNS, fields=FIELDS),
    Call(
        "CheckDatasetConsistency",
        *COLUMNS[:3],
        "float32[5]",
        fields=FIELDS,
        outputs=0,
        error="ids:scores",
    ),
    Call("CreateTreeCursor", fields=["ids:values", "ids:lengths"], error="before"),
    Call("Append", "float32[2,4]", "float32[3,4]", in_place=in_place(1), gives="float32[5,4]"),
    Call("Append", "int32[0]", "float32[3,4]", in_place=in_place(1), gives="float32[3,4]"),
    Call("Append", "float32[2,5]", "float32[3,4]", in_place=in_place(1), error="axis 1"),
    Call(
        "LastNWindowCollector",
        "float32[0]",
        "int32[]",
        "float32[3,2]",
        num_to_collect=5,
        in_place=in_place(2),
        gives=["float32[~3,2]", "int32[]"],
    ),
)


def _shapes(tmp_path, net):
    inputs = dict(zip("abcd", ("float32[n,2]", "int32[n]", "int64[m]", "float32[m]"), strict=True))
    report = analyze(tmp_path, op("CreateTreeCursor", "", "cursor", fields=FIELDS) + net, inputs)
    assert not errors(report)
    return {name: list(value.shape or ()) for name, value in report.values.items()}


@pytest.mark.parametrize(
    "net",
    [
        op("ReadNextBatch", "cursor a b c d", "w x y z", batch_size=8),
        op("PackRecords", "a b c d", "p", fields=FIELDS)
        + op("UnPackRecords", "p", "w x y z", fields=FIELDS),
    ],
    ids=["batch", "records"],
)
def test_fields_of_one_level_share_a_size(net, tmp_path):
    shapes = _shapes(tmp_path, net)
    assert shapes["w"] == [*shapes["x"], 2]
    assert shapes["y"] == shapes["z"] != shapes["x"]


def test_offsets_have_a_column_for_each_level(tmp_path):
    net = op("ComputeOffset", "cursor a b c d", "offsets")
    assert _shapes(tmp_path, net)["offsets"] == ["n + 1", 2]
