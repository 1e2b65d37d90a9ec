import numpy as np

from tests.rules.caffe2.kit import Call, table

X, W, B = "float32[3,4]", "float32[5,4]", "float32[5]"


def field(number, *payload):
    body = "".join(payload)
    return chr(number << 3 | 2) + chr(len(body)) + body


def path(word, *choices):
    return field(2, "\x08" + chr(word), *(field(2, "\x08\x00\x10" + chr(n)) for n in choices))


EACH = "float32[3]"
HIERARCHY = path(0, 2) + path(1, 2, 3)
LABELS = np.array([0, 1, 1], "int32")

test_rules = table(
    Call("HSoftmax", X, W, B, LABELS, hierarchy=HIERARCHY, gives=[EACH, "float32[24]"]),
    Call("HSoftmax", X, W, B, "int32[3]", hierarchy=HIERARCHY, gives=[EACH, "float32[~12]"]),
    Call("HSoftmax", X, W, B, LABELS + 1, hierarchy=HIERARCHY, outputs=2, error="one is 2"),
    Call("HSoftmax", X, W, B, LABELS, hierarchy="\x12\x7f", outputs=2, error="HierarchyProto"),
    Call(
        "HSoftmaxGradient", X, W, B, LABELS, "float32[24]", EACH, hierarchy=HIERARCHY,
        gives=[X, W, B, "float32[24]"],
    ),
    Call("HSoftmaxSearch", X, W, B, topN=2, gives=["string[3,2]", "float32[3,2]"], replay=False),
    Call("HuffmanTreeHierarchy", np.array([0, 1, 1]), num_classes=2, gives="string[1]"),
)  # fmt: skip
