from tests.rules.nets import Net, folds, net_tests

EMPTY = "o = Optional <type = float[2]> ()"

test_nets = net_tests(
    tensor=Net("o = Optional(x) a = OptionalGetElement(o)"),
    sequence=Net(
        "q = SequenceConstruct(x) o = Optional(q) r = OptionalGetElement(o) a = SequenceAt(r, zero)"
    ),
    plain=Net("a = OptionalGetElement(x)"),
    present=folds("o = Optional(x) y = OptionalHasElement(o)", opset=15),
    absent=folds(f"{EMPTY} y = OptionalHasElement(o)"),
    plain_is_present=folds("y = OptionalHasElement(x)"),
    read_empty=Net(f"{EMPTY} a = OptionalGetElement(o)", error="always empty"),
    no_type=Net("o = Optional()", error="'type'"),
)
