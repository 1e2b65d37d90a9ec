"""Optimizers, learning rates and the operators that constrain a parameter after its update."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from inferlint.rules import Context, Dim, Tensor, equal
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    FLOAT,
    INDICES,
    expect,
    expect_count,
    expect_equal,
    length_of,
    require_count,
    require_elements,
    require_floats,
    require_types,
    rows_of,
)
from inferlint_rules.caffe2._ragged import require_cover, require_rows, row_size


class Update(NamedTuple):
    """An optimizer, by the roles of its inputs."""

    takes: Sequence[str]
    gives: Sequence[str] = ()
    """The input that each output is like."""
    overwritten: Sequence[str] = ()
    """Those that Caffe2 replaces if they have another dtype."""
    unchecked: Sequence[str] = ()
    """Those whose size Caffe2 does not check."""


_UPDATES = {
    "Adagrad": Update(
        ("param", "moment", "grad", "lr"),
        gives=("param", "moment", "grad", "grad"),
        overwritten=("param", "moment"),
        unchecked=("lr",),
    ),
    "SparseAdagrad": Update(
        ("param", "moment", "indices", "grad", "lr"),
        gives=("param", "moment"),
        overwritten=("param", "moment"),
    ),
    "RowWiseSparseAdagrad": Update(
        ("param", "row_moment", "indices", "grad", "lr", "counter"),
        gives=("param", "row_moment"),
        overwritten=("param", "row_moment"),
        unchecked=("counter",),
    ),
    "Adadelta": Update(
        ("param", "moment", "delta", "grad", "lr"),
        gives=("param", "moment", "delta"),
        overwritten=("param", "moment", "delta"),
        unchecked=("lr",),
    ),
    "SparseAdadelta": Update(
        ("param", "moment", "delta", "indices", "grad", "lr"), gives=("param", "moment", "delta")
    ),
    "Adam": Update(
        ("param", "mom1", "mom2", "grad", "lr", "iter"),
        gives=("param", "mom1", "mom2", "grad"),
        unchecked=("iter",),
    ),
    "DecayAdagrad": Update(
        ("param", "mom1", "mom2", "grad", "lr", "iter"),
        gives=("param", "mom1", "mom2", "grad"),
        unchecked=("iter",),
    ),
    "SparseAdam": Update(
        ("param", "mom1", "mom2", "indices", "grad", "lr", "iter"),
        gives=("param", "mom1", "mom2", "grad"),
        unchecked=("iter",),
    ),
    "RowWiseSparseAdam": Update(
        ("param", "mom1", "row_moment", "indices", "grad", "lr", "iter"),
        gives=("param", "mom1", "row_moment", "grad"),
        unchecked=("iter",),
    ),
    "SmartDecaySparseAdam": Update(
        ("param", "mom1", "mom2", "last_seen", "indices", "grad", "lr", "iter"),
        gives=("param", "mom1", "mom2", "last_seen"),
        unchecked=("iter",),
    ),
    "Ftrl": Update(
        ("param", "n_z", "grad", "alpha"), gives=("param", "n_z"), overwritten=("param", "n_z")
    ),
    "GFtrl": Update(
        ("param", "n_z", "grad", "alpha"), gives=("param", "n_z"), overwritten=("param", "n_z")
    ),
    "SparseFtrl": Update(
        ("param", "n_z", "indices", "grad", "alpha"),
        gives=("param", "n_z"),
        overwritten=("param", "n_z"),
        unchecked=("n_z", "grad"),
    ),
    "MomentumSGD": Update(
        ("grad", "moment", "lr"), gives=("grad", "moment"), overwritten=("grad", "moment")
    ),
    "SparseMomentumSGDUpdate": Update(
        ("grad", "moment", "lr", "param", "indices"),
        gives=("grad", "moment", "param"),
        overwritten=("param",),
    ),
    "RmsProp": Update(
        ("grad", "mean_squares", "moment", "lr"),
        gives=("grad", "mean_squares", "moment"),
        overwritten=("grad", "mean_squares", "moment"),
    ),
    "Storm": Update(
        ("param", "moment", "grad_sq_sum", "grad", "lr"),
        gives=("param", "moment", "grad_sq_sum"),
        overwritten=("param", "moment", "grad_sq_sum"),
    ),
    "SparseStorm": Update(
        ("param", "moment", "grad_sq_sum", "grad", "indices", "lr"),
        gives=("param", "moment", "grad_sq_sum"),
    ),
    "Wngrad": Update(
        ("param", "seq_b", "grad", "lr"),
        gives=("param", "seq_b", "seq_b", "grad"),
        overwritten=("param", "seq_b"),
        unchecked=("seq_b", "lr"),
    ),
    "SparseWngrad": Update(("param", "seq_b", "indices", "grad", "lr"), gives=("param", "seq_b")),
    "YellowFin": Update(
        (
            "param",
            "moment",
            "lr",
            "mu",
            "curv_win",
            "g_avg",
            "g2_avg",
            "scalars_memory",
            "grad",
            "iter",
        ),
        gives=("param", "moment", "lr", "mu", "curv_win", "g_avg", "g2_avg", "scalars_memory"),
        unchecked=("iter",),
    ),
    "LearningRateAdaption": Update(("lr", "grad", "effective_grad"), gives=("lr",)),
    "WeightScale": Update(("param", "iter"), gives=("param",), unchecked=("iter",)),
}

_DTYPES = {
    "indices": INDICES,
    "lengths": ("int32",),
    "iter": ("int64",),
    "last_seen": ("int64",),
    "counter": ("float64",),
}
"""The inputs that are not float32."""

_SINGLE = ("lr", "iter", "alpha", "mu", "seq_b", "grad_sq_sum", "wd", "trust", "lr_max")
_PER_ROW = ("row_moment", "last_seen", "counter")
_FREE = ("param", "indices", "lengths", "weights", "curv_win", "scalars_memory")

_POLICIES = (
    "fixed", "alter", "hill", "slope", "step", "exp", "gate", "inv", "poly", "linearWarmup",
    "constantWarmup", "pieceWarmup", "cyclical", "constantThenLinearWarmup", "compositeCyclical",
    "cosine", "compositeCosine",
)  # fmt: skip


@rule(*_UPDATES)
def update(c: Context, *inputs: Tensor) -> list[Tensor]:
    optimizer = _UPDATES[c.op_type]
    given = _checked(c, optimizer, inputs)
    return [given[role].blank() for role in optimizer.gives]


def _checked(c: Context, optimizer: Update, inputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
    """The inputs by role, once each has the dtype and the size that its role calls for."""
    given = dict(zip(optimizer.takes, inputs, strict=False))
    for role, x in given.items():
        if role in optimizer.overwritten:
            given[role] = _overwritten(c, x, "float32", role)
        require_types(c, _DTYPES.get(role, FLOAT), **{role: given[role]})
        if role not in _FREE:
            actual, expected, what = _sizes(c, role, given)
            if role in optimizer.unchecked:
                expect_equal(c, actual, expected, what)
            else:
                c.require_equal(actual, expected, what)
    if "indices" in given:
        _check_rows(c, given)
    return given


def _overwritten(c: Context, x: Tensor, dtype: str, name: str) -> Tensor:
    """State that is updated in place. On a CPU, Caffe2 replaces it if it has another dtype."""
    if x.dtype != dtype and not c.attributes.get("device_type"):
        message = f"{c.op_type} discards the contents of {name}, which is {x.dtype} and not {dtype}"
        c.warn("suspicious-call", message)
        return x.with_dtype(dtype)
    return x.blank()


def _sizes(c: Context, role: str, given: Mapping[str, Tensor]) -> tuple[Dim, Dim, str]:
    """The size that an input has, the one that it should have, and what that size is."""
    x, param = given[role], given.get("param") or given["grad"]
    what = f"the element count of {role}"
    if role in _SINGLE:
        return x.size, 1, what
    if role in _PER_ROW:
        return x.size, rows_of(c, param, "param"), what
    if role == "grad" and "indices" in given:
        return row_size(x, given["indices"].rank), row_size(param), "the size of a row of grad"
    return x.size, param.size * (2 if role == "n_z" else 1), what


def _check_rows(c: Context, given: Mapping[str, Tensor]) -> None:
    """A sparse gradient has a row for each index or, if lengths pool them, for each bag."""
    param, indices, grad = given["param"], given["indices"], given["grad"]
    if param.rank:
        require_rows(c, indices, param.shape[0])
    if lengths := given.get("lengths"):
        bags = length_of(c, lengths, "lengths")
        c.require_equal(rows_of(c, grad, "grad"), bags, "axis 0 of grad")
        require_cover(c, lengths, indices.size, "indices")
        return
    if c.op_type.endswith("SparseAdagrad") and c.decide(indices.size >= 1):
        need = f"a row of grad for each of {indices.size} indices, but it is {grad}"
        c.require(c.decide(equal(grad.size % indices.size, 0)) is not False, need)
    expect_count(c, indices.size * row_size(param), grad=grad)


@rule("MomentumSGDUpdate", "FP16MomentumSGDUpdate", "FP32MomentumSGDUpdate")
def momentum_update(c: Context, *inputs: Tensor) -> list[Tensor]:
    c.require_attribute(len(inputs) == 4, f"4 inputs, but has {len(inputs)}")
    grad, moment, _ = _checked(c, _UPDATES["MomentumSGD"], inputs).values()
    param = _overwritten(c, inputs[3], "float32", "param")
    expect_count(c, grad.size, param=param)
    return [grad, moment, param]


@rule(
    *(
        f"{rowwise}SparseAdagradFusedWithSparseLengths{reducer}Gradient{approximate}"
        for rowwise in ("", "RowWise")
        for reducer in ("Sum", "Mean", "WeightedSum")
        for approximate in ("", "Approx")
    )
)
def fused_adagrad(c: Context, param: Tensor, moment: Tensor, *others: Tensor) -> list[Tensor]:
    """Adagrad on the gradient of a pooled lookup. A third output is that of the weights."""
    weights = ("weights",) if "Weighted" in c.op_type else ()
    lookup = (*weights, "indices", "grad", "lr", "lengths")
    if c.op_type.startswith("RowWise"):
        optimizer = Update(("param", "row_moment", *lookup))
    else:
        optimizer = Update(("param", "moment", *lookup), unchecked=("grad", "lr"))
    given = _checked(c, optimizer, (param, moment, *others))
    count = given["indices"].size
    if weights:
        expect_count(c, count, weights=given["weights"])
    return [param.blank(), moment.blank(), param.with_shape((count,))]


@rule("Lars")
def lars(c: Context, *inputs: Tensor) -> Tensor:
    _checked(
        c,
        Update(("param", "grad", "wd", "trust", "lr_max"), unchecked=("wd", "trust", "lr_max")),
        inputs,
    )
    return Tensor("float32", (1,))


@rule("RowWiseCounter")
def row_wise_counter(
    c: Context, prev_iter: Tensor, counter: Tensor, indices: Tensor, iteration: Tensor
) -> list[Tensor]:
    c.require_dtype(indices, INDICES, "indices")
    c.require_dtype(iteration, "int64", "iter")
    rows = c.require_equal(prev_iter.size, counter.size, "the element count of prev_iter")
    require_count(c, 1, iter=iteration)
    require_rows(c, indices, rows)
    return [
        _overwritten(c, prev_iter, "int64", "prev_iter"),
        _overwritten(c, counter, "float64", "update_counter"),
    ]


@rule("SparseNormalize", "Float16SparseNormalize", "SparseLpRegularizer")
def sparse_normalize(c: Context, param: Tensor, indices: Tensor) -> Tensor:
    """A gradient may follow the indices. It is never read."""
    if c.op_type == "SparseLpRegularizer":
        param = _overwritten(c, param, "float32", "param")
    c.require_dtype(param, "float16" if "Float16" in c.op_type else "float32", "param")
    c.require_dtype(indices, INDICES, "indices")
    if param.rank:
        require_rows(c, indices, param.shape[0])
    return param.blank()


@rule("EnsureClipped")
def ensure_clipped(
    c: Context, param: Tensor, indices: Tensor | None = None, grad: Tensor | None = None
) -> Tensor:
    if indices is None or grad is None:
        return _overwritten(c, param, "float32", "param")
    require_floats(c, param=param)
    c.require_dtype(indices, INDICES, "indices")
    c.require_equal(row_size(grad, indices.rank), row_size(param), "the size of a row of grad")
    return param.blank()


@rule("ClipTensorByScaling")
def clip_by_scaling(c: Context, x: Tensor, *limits: Tensor, threshold: float = 0.0) -> Tensor:
    c.require_attribute(threshold > 0, f"a threshold above 0, not {threshold}")
    require_floats(c, input_tensor=x)
    require_elements(c, x, "input_tensor")
    for name, limit in zip(("val", "additional_threshold"), limits, strict=False):
        c.require_dtype(limit, "float32", name)
        c.require_equal(limit.size, 1, f"the element count of {name}")
    return x.blank()


@rule("LearningRate")
def learning_rate(
    c: Context, iteration: Tensor, *, policy: str, sub_policy_num_iters: Sequence[int] = ()
) -> Tensor:
    c.require_attribute("base_lr" in c.attributes, "the attribute 'base_lr'")
    if c.require_choice(policy, (*_POLICIES, "composite"), "policy") == "composite":
        positive = min(sub_policy_num_iters, default=0) > 0
        c.require_attribute(positive, "sub_policy_num_iters, all above 0, for a composite policy")
        for index in range(len(sub_policy_num_iters)):
            name = f"sub_policy_{index}_policy"
            c.require_choice(c.attributes.get(name, ""), _POLICIES, name)
    c.require_dtype(iteration, "int64", "iter")
    if iteration.ranked:
        expect(c, iteration.size <= 1, f"one element in iter, which is {iteration}")
    return Tensor("float32", ())
