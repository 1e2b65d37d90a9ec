"""Ranges, operators that pass blobs through, and those that are run for their side effects."""

from __future__ import annotations

import math
from collections.abc import Sequence

from inferlint.rules import (
    Context,
    Dim,
    Element,
    Opaque,
    Tensor,
    Value,
    ceil_div,
    is_integer,
    maximum,
    select,
    to_float32,
    total,
    unequal,
    vector,
)
from inferlint_rules.caffe2._arguments import require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    NUMBERS,
    common_dtype,
    numbered,
    require_count,
    require_floats,
)
from inferlint_rules.families.elements import is_small


@rule("Range")
def range_(c: Context, *bounds: Tensor) -> Tensor:
    dtype = common_dtype(c, NUMBERS, bounds, "each input")
    require_count(c, 1, **numbered(bounds))
    if not is_integer(dtype):
        return Tensor(dtype, (_float_steps(c, bounds),))
    start, stop, step = _with_defaults([c.element(bound, "each input") for bound in bounds])
    c.require(unequal(step, 0), "a step other than 0")
    distance = stop - start
    # Counting down, Caffe2 drops a last partial step, but keeps a start just below the stop.
    down = select((distance > 0) & (distance < -step), 1, distance // step)
    shape = (maximum(select(step > 0, ceil_div(distance, step), down), 0),)
    if is_small(shape):
        return vector(dtype, (start + index * step for index in range(shape[0])))
    return Tensor(dtype, shape)


def _with_defaults(given: Sequence[Element]) -> Sequence[Element]:
    """The start, the stop and the step, as Python's `range` reads its arguments."""
    return (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]


def _float_steps(c: Context, bounds: Sequence[Tensor]) -> Dim:
    given = [e for bound in bounds for e in bound.elements or () if isinstance(e, int | float)]
    if len(given) < len(bounds):
        return c.data_dependent()
    start, stop, step = _with_defaults(given)
    c.require(step != 0, "a step other than 0")
    rounded = to_float32 if bounds[0].dtype == "float32" else float
    steps = rounded(rounded(stop - start) / step)
    c.require(math.isfinite(steps), "finite bounds")
    return max(math.ceil(steps), 0)


@rule("ScaleBlobs")
def scale_blobs(c: Context, *inputs: Tensor) -> list[Tensor]:
    require_outputs(c, len(inputs))
    require_floats(c, **numbered(inputs))
    return [x.blank() for x in inputs]


@rule("UnsafeCoalesce")
def coalesce(c: Context, *inputs: Tensor) -> list[Tensor]:
    """The inputs, now views of one buffer, and then that buffer."""
    require_outputs(c, len(inputs) + 1)
    require_floats(c, **numbered(inputs))
    return [*(x.blank() for x in inputs), Tensor("float32", (total(x.size for x in inputs),))]


@rule("DataCouple", "AsyncNetBarrier")
def pass_through(c: Context, *inputs: Value) -> Sequence[Value]:
    """These only order the operators around them."""
    c.require_attribute(c.output_count <= len(inputs), "an input for each output")
    return inputs


@rule("Allreduce", "Broadcast", "Reduce")
def collective(c: Context, world: Value, *inputs: Tensor) -> list[Tensor]:
    require_outputs(c, len(inputs))
    return [x.blank() for x in inputs]


@rule("StatRegistryExport")
def export_stats(c: Context) -> list[Tensor]:
    count = c.data_dependent()
    return [Tensor(dtype, (count,)) for dtype in ("string", "int64", "int64")]


@rule("GetAllBlobNames", "EstimateAllBlobSizes")
def list_blobs(c: Context) -> list[Tensor]:
    count = c.data_dependent()
    return [Tensor(dtype, (count,)) for dtype in ("string", "int64")]


@rule("WallClockTime", "TimerGet", "TimerGetAndEnd")
def clock(c: Context) -> Tensor:
    return Tensor("int64", (1,) if c.op_type == "TimerGetAndEnd" else ())


@rule("Free")
def free(c: Context) -> list[Opaque]:
    return [Opaque("freed blob")] * c.output_count


@rule("DBExists")
def database_exists(c: Context) -> Tensor:
    return Tensor("bool", ())


@rule(
    "Assert", "AveragePut", "Barrier", "Checkpoint", "CloseBlobsQueue", "CloseRebatchingQueue",
    "Crash", "DestroyCommonWorld", "EnforceFinite", "EnqueueRebatchingQueue", "Fail",
    "IncrementPut", "LogFatal", "Print", "ResetCursor", "Save", "SendTensor", "Snapshot",
    "StatRegistryUpdate", "StdDevPut", "StoreSet", "StoreWait", "ThrowChildThreadException",
    "ThrowException", "TimerEnd", "ZeroGradient",
)  # fmt: skip
def side_effect(c: Context) -> tuple[()]:
    return ()
