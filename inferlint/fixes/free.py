"""Gives a model the input types that the user wants, be they wider or narrower than its own."""

from __future__ import annotations

from collections.abc import Mapping

from inferlint.dims import Dim, substitute
from inferlint.dims.index import symbols_in
from inferlint.dims.plainest import frozen_size
from inferlint.engine.symbols import identifier
from inferlint.errors import InferlintError
from inferlint.fixes.batch.rewrite import free_batch
from inferlint.fixes.draft import Draft
from inferlint.fixes.fold import fold_sizes, inline_branches, inline_functions
from inferlint.fixes.result import RefusedError, obstacle
from inferlint.fixes.sizes.rewrite import free_sizes
from inferlint.ir.analysis import Analysis
from inferlint.ir.graph import Declared, Formula, Graph, Model
from inferlint.ir.values import Tensor, Value
from inferlint.passes.rows import batch_name, batch_of
from inferlint.readers.expressions import names_in
from inferlint.request import NO_BATCH, Request
from inferlint.text.spelling import each_of


def retype(draft: Draft, given: Mapping[str, Declared], batch: str | None) -> None:
    """An axis that gets another number is freed, and then fixed at that."""
    own = dict(draft.model.graph.inputs)
    wanted, frozen, then = dict(own), dict[str, int](), dict[str, int]()
    for name, declared in given.items():
        _require_same_kind(name, own[name], declared)
        shape = list(declared.shape or ())
        for axis, (old, new) in enumerate(zip(own[name].shape or (), shape, strict=False)):
            if not isinstance(old, int) or old == new or isinstance(new, Formula):
                continue
            symbol = new if isinstance(new, str) else identifier(f"{name}_{axis}")
            if isinstance(new, int):
                then[symbol := f"size_{old}_to_{new}"] = new
            if frozen.setdefault(symbol, old) != old:
                raise InferlintError(f"{symbol} cannot be both {frozen[symbol]} and {old} today")
            shape[axis] = symbol
        wanted[name] = declared._replace(shape=tuple(shape))
        if declared != own[name]:
            draft.note(None, f"input {name} is {declared}", f"it was {own[name]}")
    if frozen:
        free(draft, wanted, frozen, batch)
    if then or not frozen:
        draft.is_retyped = bool(frozen) or any(map(_renames, own.values(), wanted.values()))
        draft.retype(with_sizes(wanted, then))
        draft.redeclare()
    if then:
        fold_sizes(draft)


def _renames(old: Declared, new: Declared) -> bool:
    pairs = zip(old.shape or (), new.shape or (), strict=False)
    return any(isinstance(a, str) and a != b for a, b in pairs)


def _require_same_kind(name: str, old: Declared, new: Declared) -> None:
    has_rank = old.shape is None or len(old.shape) == len(new.shape or ())
    if new.kind != "tensor" or old.item or old.dtype not in (None, new.dtype) or not has_rank:
        raise InferlintError(
            f"the input {name!r} is {old}; only its sizes can change, not to {new}"
        )


def with_sizes(inputs: Mapping[str, Declared], dims: Mapping[str, int]) -> dict[str, Declared]:
    """The types with numbers for these symbols, and for the formulas that are made of them."""
    values = _interface(inputs, dims).inputs.values
    sized = dict(inputs)
    for name, value in values.items():
        if isinstance(value, Tensor) and (own := inputs[name].shape) is not None:
            sizes = (b if isinstance(b, int) else a for a, b in zip(own, value.shape, strict=True))
            sized[name] = inputs[name]._replace(shape=tuple(sizes))
    return sized


def _interface(inputs: Mapping[str, Declared], dims: Mapping[str, int]) -> Analysis:
    """The analysis of a net that has these inputs and nothing else."""
    return Request(Model(Graph("", list(inputs.items()), (), (), ())), dims=dims).analyze()


def free(
    draft: Draft, wanted: Mapping[str, Declared], frozen: Mapping[str, int], batch: str | None
) -> None:
    """`wanted` has every input, and `frozen` the one size that works of some symbols in them."""
    batch = _batch_among(wanted, frozen, batch)
    others = {name: size for name, size in frozen.items() if name != batch}
    _refuse_hidden(others, {name: frozen[name] for name in frozen if name == batch})
    draft.retype(with_sizes(wanted, frozen))
    inline_functions(draft)
    if faults := draft.analysis.faults:
        summary = "the model does not run at the sizes that it is frozen at"
        raise RefusedError(
            summary, (fault.message for fault in faults), "`inferlint check` says more"
        )
    before = {name: draft.analysis.main.type_of(name) for name in draft.model.graph.outputs}
    if others:
        widened = with_sizes(wanted, {batch: frozen[batch]} if batch else {})
        free_sizes(draft, widened, others)
        draft.is_retyped = True
        draft.retype(widened)
    if batch:
        inline_branches(draft)
        fold_sizes(draft)
        free_batch(draft, batch, _batch_axes(wanted, batch), frozen[batch])
        draft.is_retyped = True
        draft.retype(wanted)
    _verify(draft, frozen, before)
    draft.redeclare()


def _batch_among(
    wanted: Mapping[str, Declared], frozen: Mapping[str, int], told: str | None
) -> str | None:
    """As `check` finds it. With no name to go by, a 1 that leads each of its inputs is one too."""
    if told is not None:
        return told if told in frozen and told != NO_BATCH else None
    analysis = _interface(wanted, {})
    for name, size in frozen.items():
        places = {d.shape.index(name) for d in wanted.values() if d.shape and name in d.shape}
        is_lone = size == 1 and places == {0} and batch_name(analysis) is None
        if is_lone or analysis.inputs.by_name[name] == batch_of(analysis):
            return name
    return None


def _refuse_hidden(others: Mapping[str, int], batch: Mapping[str, int]) -> None:
    hidden = [name for name, size in others.items() if size < 2]
    hidden += (name for name, size in batch.items() if size < 1)
    if hidden:
        lines = (f"{name} is frozen at a size that does not show where it goes" for name in hidden)
        hint = "if it is the batch, say so with --batch; else export the model at a larger size"
        raise RefusedError(f"{hidden[0]} cannot be freed", lines, hint)


def _batch_axes(wanted: Mapping[str, Declared], batch: str) -> dict[str, int]:
    axes = {}
    for name, declared in wanted.items():
        shape = declared.shape or ()
        formulas = [size for size in shape if isinstance(size, Formula) and batch in names_in(size)]
        if shape.count(batch) > 1 or formulas:
            raise InferlintError(f"the batch must be one whole axis of {name!r}, not {declared}")
        if batch in shape:
            axes[name] = shape.index(batch)
    return axes


def _verify(draft: Draft, frozen: Mapping[str, int], before: Mapping[str, Value]) -> None:
    """The result must take other sizes, and give what it gave at the frozen ones."""
    analysis = draft.analysis
    symbols = {name: analysis.inputs.by_name[name] for name in frozen}
    sizes = {str(symbols[name]): size for name, size in frozen.items()}
    problems = [fault.message for fault in analysis.faults]
    for each in analysis.inputs.symbols:
        if each.name in sizes and frozen_size(each, analysis.facts) is not None:
            needs = (n for n in analysis.requirements if each in symbols_in(n.condition))
            problems += (obstacle(need.step, f"needs {need.wording}") for need in needs)
    for name, old in before.items() if not problems else ():
        new = analysis.main.type_of(name)
        count = _count(old)
        if isinstance(count, int) and substitute(_count(new), sizes) != count:
            problems.append(f"the output {name!r} was {old}, and would be {new}")
    if problems:
        raise RefusedError(f"{each_of(frozen)} cannot be freed", problems)


def _count(value: Value) -> Dim | None:
    return value.size if isinstance(value, Tensor) and value.inferred else None
