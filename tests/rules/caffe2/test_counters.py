import pytest

from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import analyze, errors, op

test_rules = table(
    Call("Iter", "int64[1]", in_place={0: 0}, gives="int64[1]"),
    Call("Iter", "int32[1]", in_place={0: 0}, gives="int64[1]", warning="an int64 count"),
    Call("CreateMutex", gives="*"),
    Call("AtomicIter", "int64[1]", "int64[1]", in_place={0: 1}, error="mutex"),
)


@pytest.mark.parametrize(
    ("create", "use", "others", "expected"),
    [
        ("CreateCounter", "CountUp", {}, "int64[]"),
        ("CreateCounter", "CountDown", {}, "bool[]"),
        ("CreateAtomicBool", "CheckAtomicBool", {}, "bool[1]"),
        ("CreateScope", "HasScope", {}, "bool[1]"),
        ("CreateMutex", "AtomicIter", {"y": "int64[1]"}, "int64[1]"),
    ],
)
def test_handles(tmp_path, create, use, others, expected):
    net = op(create, "", "handle") + op(use, ["handle", *others], "y")
    assert analyze(tmp_path, net, others).values["y"].type == expected


def test_a_handle_is_not_a_tensor(tmp_path):
    (error,) = errors(analyze(tmp_path, op("CreateMutex", "", "m") + op("Iter", "m", "m"), {}))
    assert error.message == "Iter needs input 0 to be a tensor, but it is of type mutex"
