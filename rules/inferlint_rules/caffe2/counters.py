"""State that outlives a run: iteration counts, counters, atomic flags and mutexes.

What such a blob holds differs from run to run, so no output here has known elements.
"""

from __future__ import annotations

from inferlint.rules import Context, Tensor, Value
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import expect, require_handle

_QUERIES = {
    "CheckAtomicBool": ("atomic bool", "bool", (1,)),
    "CheckCounterDone": ("counter", "bool", ()),
    "CountDown": ("counter", "bool", ()),
    "CountUp": ("counter", "int64", ()),
    "HasScope": ("scope", "bool", (1,)),
    "ResetCounter": ("counter", "int64", ()),
    "RetrieveCount": ("counter", "int64", ()),
}
"""What each operator takes, and the dtype and shape of its answer."""


@rule(*_QUERIES)
def query(c: Context, handle: Value) -> Tensor:
    kind, dtype, shape = _QUERIES[c.op_type]
    require_handle(c, handle, kind)
    return Tensor(dtype, shape)


@rule("ConditionalSetAtomicBool")
def conditional_set(c: Context, flag: Value, condition: Tensor) -> tuple[()]:
    require_handle(c, flag, "atomic bool")
    c.require_dtype(condition, "bool", "its condition")
    return ()


@rule("Iter")
def iterate(c: Context, count: Tensor | None = None) -> Tensor:
    if count is None:
        return Tensor("int64", (1,))
    expect(c, count.dtype == "int64", f"an int64 count, not {count}")
    c.require_equal(count.size, 1, "the element count of the count")
    return count.with_dtype("int64")


@rule("AtomicIter")
def atomic_iterate(c: Context, mutex: Value, count: Tensor) -> Tensor:
    require_handle(c, mutex, "mutex")
    return iterate(c, count)


@rule("AtomicFetchAdd", "AtomicFetchAdd64")
def atomic_fetch_add(c: Context, mutex: Value, total: Tensor, step: Tensor) -> list[Tensor]:
    require_handle(c, mutex, "mutex")
    dtype = "int64" if c.op_type.endswith("64") else "int32"
    c.require_dtype(total, dtype, "the value")
    c.require_dtype(step, dtype, "the increment")
    return [Tensor(dtype, ())] * 2
