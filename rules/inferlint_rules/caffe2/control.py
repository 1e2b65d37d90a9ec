"""Operators that run nested nets.

The reader makes the workspace explicit. After its first input, an `If`, `While` or `Do` gets the
earlier value of each blob that it outputs, or None for a new one. Its nets take these values and
give the new ones, with an unnamed output for a blob that they leave alone.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from inferlint.rules import UNKNOWN, Condition, Context, Dim, Graph, Tensor, Value
from inferlint_rules.caffe2._dialect import UNWRITTEN, rule
from inferlint_rules.caffe2._operands import require_handle

Blobs = Sequence[Value | None]

_MOST_UNROLLED = 64
"""While its condition is a constant, an innermost loop is followed for so many iterations."""


@rule("Do")
def do(c: Context, scope: Value, *blobs: Value | None, net: Graph) -> list[Value]:
    require_handle(c, scope, "scope")
    return _outputs(_run(c, net, blobs))


@rule("If")
def if_(
    c: Context, cond: Tensor, *blobs: Value | None, then_net: Graph, else_net: Graph | None = None
) -> list[Value]:
    return _outputs(
        _either(
            c, _truth(c, cond), lambda: _run(c, then_net, blobs), lambda: _run(c, else_net, blobs)
        )
    )


@rule("While")
def while_(
    c: Context, _cond: Value, *blobs: Value | None, loop_net: Graph, cond_net: Graph | None = None
) -> list[Value]:
    """The first blob is the condition. `cond_net` runs before each test of it."""
    nets = [net for net in (loop_net, cond_net) if net]

    def iteration(state: Blobs) -> Blobs:
        return _run(c, cond_net, _run(c, loop_net, state))

    state = _run(c, cond_net, blobs)
    unrolled = _MOST_UNROLLED if all(map(_is_innermost, nets)) else 0
    for _ in range(unrolled):
        if UNKNOWN in state or _truth(c, state[0]) is not True:
            break
        state = iteration(state)
    if UNKNOWN in state:
        return [UNKNOWN] * c.output_count  # Later iterations may change any other blob.
    if (entered := _truth(c, state[0])) is False:
        return _outputs(state)
    reads = {name for net in nets for node in net.nodes for name in node.reads}
    carried = [
        index
        for index, blob in enumerate(state)
        if not _is_absent(blob) and any(net.inputs[index][0] in reads for net in nets)
    ]
    final = _repeated(c, iteration, state, carried)
    return _outputs(final if entered is True else _either(c, None, lambda: final, lambda: state))


def _repeated(
    c: Context, iteration: Callable[[Blobs], Blobs], first: Blobs, carried: Sequence[int]
) -> Blobs:
    """The blobs after one iteration or more. Only those that an iteration reads are `carried`."""
    others = [index for index in range(len(first)) if index not in carried]

    def step(values: Sequence[Value]) -> list[Value]:
        current = dict(zip(carried, values, strict=True))
        after = iteration([current.get(index, blob) for index, blob in enumerate(first)])
        return _outputs([after[index] for index in (*carried, *others)])

    fixed = c.loop(step, _outputs([first[index] for index in carried]))
    values = [*fixed.after(None, at_least_once=True), *fixed.extras()]
    final = dict(zip((*carried, *others), values, strict=True))
    return [final[index] for index in range(len(first))]


@rule("ONNXWhile")
def onnx_while(
    c: Context,
    limit: Tensor,
    cond: Tensor,
    *inputs: Tensor,
    body: Graph,
    has_trip_count: bool = False,
    has_cond: bool = False,
) -> list[Value]:
    """The body maps (index, condition, *carried) to (condition, *carried, *scanned)."""
    count = len(body.inputs) - 2
    need = f"a body with at least 2 inputs and {1 + max(count, c.output_count)} outputs"
    c.require_attribute(0 <= count < len(body.outputs) > c.output_count, need)
    most = c.element(limit, "the trip count") if has_trip_count else None
    state: Sequence[Value] = inputs[:count]
    scanned: Sequence[Value] = ()
    test: Value = cond

    def goes_on(trips: int) -> bool | None:
        holds = _truth(c, test) if has_cond else True
        within = True if most is None else c.decide(most > trips)
        answers = None if holds is None else c.decide(holds), within
        return False if False in answers else None if None in answers else True

    def call(index: Dim, values: Sequence[Value]) -> list[Value]:
        return c.call(body, [Tensor("int64", (1,), (index,)), Tensor("bool", (1,)), *values])

    trips = 0
    while trips < (_MOST_UNROLLED if _is_innermost(body) else 0) and goes_on(trips):
        test, *values = call(trips, state)
        state, scanned, trips = values[:count], values[count:], trips + 1
        if UNKNOWN in (test, *values):
            return [UNKNOWN] * c.output_count
    if goes_on(trips) is False:
        empty = [Tensor("int32", (0,))] * (c.output_count - count)
        return [*state, *([_stacked(c, item, trips) for item in scanned] if trips else empty)]
    fixed = c.loop(lambda values: call(c.counter(), values)[1:], state)
    if not trips and not goes_on(0):  # A scanned output's dtype depends on whether the body runs.
        return [*fixed.after(None), *[UNKNOWN] * (c.output_count - count)]
    total = c.data_dependent(1) if has_cond or most is None else most
    left = None if has_cond or most is None else most - trips
    fixed.runs(left)
    return [*fixed.after(left), *(_stacked(c, item, total) for item in fixed.extras())]


def _stacked(c: Context, item: Value, trips: Dim) -> Value:
    """Caffe2 adds no axis: it extends the first by 1 in each iteration after the first."""
    if not isinstance(item, Tensor):
        return UNKNOWN
    if trips == 1:
        return item.blank()
    c.require_min_rank(item, 1, "a scanned output")
    return item.with_shape((item.shape[0] + trips - 1, *item.shape[1:]))


def _run(c: Context, net: Graph | None, blobs: Blobs) -> Blobs:
    if net is None:
        return blobs
    results = zip(net.outputs, c.call(net, _outputs(blobs)), blobs, strict=True)
    return [new if name else old for name, new, old in results]


def _either(
    c: Context, cond: Condition | None, then: Callable[[], Blobs], otherwise: Callable[[], Blobs]
) -> Blobs:
    """As `c.branch`, but a blob may be new in one branch alone, or differ in type between them."""
    sides: list[Blobs] = []

    def side(run: Callable[[], Blobs]) -> list[Value]:
        sides.append(run())
        pairs = zip(_outputs(sides[0]), _outputs(sides[-1]), strict=True)
        both = len(sides) == 2
        return [UNKNOWN if both and a.type_name != b.type_name else b for a, b in pairs]

    joined = c.branch(cond, lambda: side(then), lambda: side(otherwise))
    if len(sides) != 2:
        return sides[-1]
    rows = zip(joined, *map(_outputs, sides), strict=True)
    return [b if _is_absent(a) else a if _is_absent(b) else value for value, a, b in rows]


def _outputs(blobs: Blobs) -> list[Value]:
    return [blob or UNWRITTEN for blob in blobs]


def _truth(c: Context, cond: Value | None) -> Condition | None:
    if not isinstance(cond, Tensor):
        c.fail(f"its condition to be a tensor, but it is {cond}", code="dtype-mismatch")
    c.require_dtype(cond, "bool", "its condition")
    c.require_equal(cond.size, 1, "the element count of its condition")
    return cond.elements[0] if cond.elements else None


def _is_innermost(net: Graph) -> bool:
    operators = [node.operator for node in net.nodes]
    nested = (graph for operator in operators for graph in operator.graphs)
    return not any("While" in o.type for o in operators) and all(map(_is_innermost, nested))


def _is_absent(blob: Value | None) -> bool:
    return blob is None or blob.key == UNWRITTEN.key
