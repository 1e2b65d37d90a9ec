"""Operators that run a subgraph."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import (
    Condition,
    Context,
    Declared,
    Dim,
    Graph,
    Tensor,
    Value,
    maximum,
    minimum,
    rule,
    select,
)
from inferlint_rules.families.elements import is_static


@rule("If")
def if_(c: Context, cond: Tensor, *, then_branch: Graph, else_branch: Graph) -> Sequence[Value]:
    for name, graph in (("then_branch", then_branch), ("else_branch", else_branch)):
        _require_outputs(c, graph, c.output_count, name)
    return c.branch(
        _truth(c, cond),
        lambda: c.call(then_branch),
        lambda: c.call(else_branch),
        both_must_load=True,
    )


@rule("Loop")
def loop(
    c: Context, most: Tensor | None, cond: Tensor | None, *initial: Value, body: Graph
) -> list[Value]:
    _require_outputs(c, body, 1 + c.output_count, "body")
    limit = None if most is None else c.element(most, "M")

    starts = True if cond is None else _truth(c, cond)
    entered = None if starts is None else starts & (limit is None or limit >= 1)
    index: Dim = 0
    go_on: Condition | None = None

    def step(state: Sequence[Value]) -> list[Value]:
        nonlocal index, go_on
        index = c.counter(None if limit is None else limit - 1)
        test, *outputs = c.call(body, [*_loop_controls(c, body, index, cond), *state])
        go_on = _truth(c, test) if isinstance(test, Tensor) else None
        return outputs

    if entered is False and c.output_count == len(initial):
        c.unreached(lambda: step(initial))
        return list(initial)
    fixed = c.loop(step, initial)
    if fixed.failed and entered is not None:
        c.assume(entered)
    ceiling = None if limit is None else maximum(limit, 0)
    trips = ceiling if go_on is True else None if go_on is None else fixed.length(index, go_on)
    if starts is None or trips is None:
        trips = 0 if starts is False else None
    else:
        trips = select(starts, trips if ceiling is None else minimum(trips, ceiling), 0)
    once = entered is not None and bool(c.decide(entered))
    if trips is None and c.output_count > len(initial):
        trips = c.data_dependent(int(once), ceiling)
    fixed.runs(trips, at_least_once=once, index=index)
    scanned = fixed.extras()
    if trips is not None and not all(
        is_static(x.shape) for x in scanned if isinstance(x, Tensor) and x.ranked
    ):
        c.assume(trips >= 1)  # With nothing to stack, onnxruntime makes each dynamic size 0.
    stacked = [_stacked(c, value, 0, trips or 0) for value in scanned]
    return [*fixed.after(trips, at_least_once=once), *stacked]


def _loop_controls(c: Context, body: Graph, index: Dim, cond: Tensor | None) -> list[Tensor]:
    """The iteration number and the condition, each a scalar or a vector as the body declares."""
    c.require_attribute(len(body.inputs) >= 2, "a body that takes the iteration and the condition")
    (_, counter), (_, flag) = body.inputs[:2]
    rank = cond.rank if cond and cond.ranked else min(len(flag.shape or ()), 1)
    going = Tensor("bool", [1] * rank, [True])
    _require_declared(c, body.inputs[1:2], [going])
    return [Tensor("int64", [1] if counter.shape else [], [index]), going]


@rule("Scan", since=9)
def scan(
    c: Context,
    *inputs: Tensor,
    body: Graph,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
) -> list[Value]:
    return _scanned(c, inputs, body, num_scan_inputs, scan_input_axes, scan_output_axes)


def _scanned(
    c: Context,
    inputs: Sequence[Tensor],
    body: Graph,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    *,
    scans: Dim | None = 1,
) -> list[Value]:
    """`scans` is how many whole scans the node makes, if that is known."""
    c.require_attribute(1 <= num_scan_inputs <= len(inputs), f"1 to {len(inputs)} scan inputs")
    _require_outputs(c, body, c.output_count, "body")
    initial, scanned = inputs[:-num_scan_inputs], inputs[-num_scan_inputs:]
    lengths, items = [], []
    for x, axis in zip(scanned, _per_value(c, scan_input_axes, len(scanned), "input"), strict=True):
        dims = list(x.shape)
        lengths.append(dims.pop(c.axis(axis, x.rank)))
        items.append(x.with_shape(dims))
    trips = lengths[0]
    for index, length in enumerate(lengths):
        trips = c.require_equal(length, trips, f"the length of scan input {index}")
    _require_declared(c, body.inputs, [*initial, *items])
    _require_directions(c, "scan_input_directions" if c.opset > 8 else "directions", len(scanned))
    _require_directions(c, "scan_output_directions", c.output_count - len(initial))

    def step(_state: Sequence[Value]) -> list[Value]:
        results = c.call(body, [*(x.blank() for x in initial), *items])
        for index, (before, after) in enumerate(zip(initial, results, strict=False)):
            if isinstance(after, Tensor) and before.ranked:
                c.require_dtype(after, before.dtype, f"state {index} after a step")
                c.require_shape(after, before.shape, f"state {index} after a step")
        return results[len(initial) :]

    c.require_attribute(
        c.output_count >= len(initial), f"an output for each of {len(initial)} states"
    )
    fixed = c.loop(step, ())
    fixed.runs(None if scans is None else scans * trips)
    extras = fixed.extras()
    axes = _per_value(c, scan_output_axes, len(extras), "output")
    return [
        *(x.blank() for x in initial),
        *(_stacked(c, v, axis, trips) for v, axis in zip(extras, axes, strict=True)),
    ]


@rule("Scan", since=8)
def batched_scan(
    c: Context, sequence_lens: Tensor | None, *inputs: Tensor, body: Graph, num_scan_inputs: int
) -> list[Value]:
    """Every input and output has a batch axis in front, which the body does not see."""
    for index, x in enumerate(inputs):
        c.require_min_rank(x, 1, f"input {index}")
        c.require_equal(x.shape[0], inputs[0].shape[0], f"the batch size of input {index}")
    batch = inputs[0].shape[0]
    c.require_shape(sequence_lens, (batch,), "sequence_lens")
    rows = [x.with_shape(x.shape[1:]) for x in inputs]
    outputs = _scanned(c, rows, body, num_scan_inputs, scans=None if sequence_lens else batch)
    return [_stacked(c, output, 0, batch) for output in outputs]


def _truth(c: Context, cond: Tensor) -> Condition | None:
    c.require_dtype(cond, "bool", "its condition")
    if cond.ranked:
        c.require_equal(cond.size, 1, "the element count of its condition")
    return cond.elements[0] if cond.elements else None


def _require_outputs(c: Context, graph: Graph, count: int, name: str) -> None:
    c.require_attribute(
        len(graph.outputs) == count, f"{name} to give {count} outputs, not {len(graph.outputs)}"
    )


def _require_declared(
    c: Context, inputs: Sequence[tuple[str, Declared]], arguments: Sequence[Tensor]
) -> None:
    for (name, declared), argument in zip(inputs, arguments, strict=False):
        if not declared._replace(dtype=None).admits(argument):
            c.fail(f"the input {name!r} of its body to be declared as {argument}, not {declared}")


def _require_directions(c: Context, name: str, count: int) -> None:
    if (directions := c.attributes.get(name)) is not None:
        need = f"{count} {name}, each 0 or 1, not {list(directions)}"
        c.require_attribute(len(directions) == count and {*directions} <= {0, 1}, need)


def _per_value(c: Context, axes: Sequence[int], count: int, side: str) -> Sequence[int]:
    c.require_attribute(len(axes) in (0, count), f"{count} scan_{side}_axes, but has {len(axes)}")
    return axes or [0] * count


def _stacked(c: Context, item: Value, axis: int, count: Dim) -> Value:
    if not isinstance(item, Tensor) or not item.ranked:
        return item
    axis = c.axis(axis, item.rank + 1)
    return item.with_shape((*item.shape[:axis], count, *item.shape[axis:]))
