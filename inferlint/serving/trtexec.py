"""The flags that give `trtexec` an optimization profile: least, usual and greatest shapes."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from inferlint.dims import Condition, Dim, Facts, Symbol, equal, substitute, symbols_of
from inferlint.dims.domain import nearest
from inferlint.dims.search import given_all
from inferlint.engine.infer import infer_at
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis
from inferlint.ir.values import Tensor
from inferlint.passes.contract import contract
from inferlint.passes.rows import batch_of
from inferlint.passes.samples import samples
from inferlint.serving.bounds import OPEN_BATCH, deployed, greatest
from inferlint.text.spelling import each_of, spelled
from inferlint.text.terminal import printable

Sizes: TypeAlias = dict[Symbol, int]

OPEN_SIZE = 1024
"""The greatest size of an axis other than the batch, where nothing else sets one."""

STRIDES = 16
"""Sizes grow in turn, by this part of their range, so that those with a joint bound share it."""


def settings(used: Analysis, plain: Analysis) -> tuple[str, list[str]]:
    """The flags, and remarks on them. `used` has the user's settings and `plain` has none."""
    shapes = _dynamic_inputs(used, plain)
    if not shapes:
        return "", ["every input has a fixed shape, so trtexec needs no flags"]
    points, guessed = _profile(used, [size for shape in shapes.values() for size in shape])
    flags = []
    for flag, sizes in zip(("minShapes", "optShapes", "maxShapes"), points, strict=True):
        _verify(used, sizes)
        specs = (f"{name}:{_spelt(shape, sizes)}" for name, shape in shapes.items())
        flags.append(shlex.quote(f"--{flag}={','.join(specs)}"))
    if not guessed:
        return " ".join(flags), []
    names = [symbol.name for symbol in guessed]
    remark = f"nothing bounds {each_of(names)}, so --maxShapes has defaults"
    return " ".join(flags), [f"{remark}; set a bound with --assume '{names[0]} <= SIZE'"]


def _dynamic_inputs(used: Analysis, plain: Analysis) -> dict[str, Sequence[Dim]]:
    """Those that the file leaves open, be they fixed by the user."""
    shapes: dict[str, Sequence[Dim]] = {}
    for name, declared in plain.inputs.values.items():
        is_fixed = isinstance(declared, Tensor) and isinstance(declared.size, int)
        if is_fixed or name in used.model.graph.defaults:
            continue
        value = used.inputs.values[name]
        if not (isinstance(value, Tensor) and value.ranked):
            raise InferlintError(f"TensorRT needs a tensor of known rank, but {name!r} is {value}")
        if "," in name or "'" in name or printable(f"={name}") != f"={name}":
            raise InferlintError(f"trtexec cannot be given the name {name!r}; rename that input")
        shapes[name] = value.shape
    return shapes


def _profile(analysis: Analysis, dims: Sequence[Dim]) -> tuple[list[Sizes], list[Symbol]]:
    """The three points, and the symbols whose greatest size is a default."""
    facts = deployed(analysis)
    of_branches = (clause.by_switch()[1] for clause in contract(analysis))
    premises = (premise.condition for premise in analysis.premises)
    for condition in (*(dim >= 1 for dim in dims), *of_branches, *premises):
        facts = facts.given(condition) or facts
    used = {symbol.original for dim in dims for symbol in symbols_of(dim)}
    symbols = [symbol for symbol in analysis.inputs.symbols if symbol in used]
    found = samples(facts, symbols) if symbols else [{}]
    if not found:
        raise InferlintError("no sizes were found at which the model runs; give some with --dim")
    least = {symbol: found[0][symbol.name] for symbol in symbols}
    free = [symbol for symbol in symbols if not facts.is_eliminated(symbol)]
    batch = {symbol.original for symbol in symbols_of(batch_of(analysis))}
    caps = {}
    for symbol in free:
        default = OPEN_BATCH if symbol in batch else OPEN_SIZE
        caps[symbol] = greatest(facts, symbol) or max(default, 2 * least[symbol])
    most = _grown(facts, dims, least, caps)
    below = given_all(facts, (dim <= _at(dim, most) for dim in dims)) or facts
    usual = _grown(below, dims, least, {symbol: most[symbol] // 2 for symbol in free})
    unbounded = [symbol for symbol in free if greatest(facts, symbol) is None]
    return [least, usual, most], [s for s in unbounded if facts.given(s.dim > caps[s])]


def _grown(facts: Facts, dims: Sequence[Dim], start: Sizes, caps: Mapping[Symbol, int]) -> Sizes:
    """Sizes as near to the caps as the facts allow, at which no dim is less than at the start."""
    facts = given_all(facts, (dim >= _at(dim, start) for dim in dims)) or facts
    sizes = start
    strides = {symbol: max(1, (cap - start[symbol]) // STRIDES) for symbol, cap in caps.items()}
    while strides:
        for symbol, stride in list(strides.items()):
            larger = nearest(facts.domain(symbol), sizes[symbol] + stride - 1)[-1:]
            fixed = {each: sizes[each] for each in caps}
            is_within = larger and sizes[symbol] < larger[0] <= caps[symbol]
            if is_within and (moved := _completed(facts, fixed | {symbol: larger[0]}, start)):
                sizes = moved
            elif stride > 1:
                strides[symbol] = stride // 2
            else:
                del strides[symbol]
    return sizes


def _completed(facts: Facts, fixed: Sizes, symbols: Sizes) -> Sizes | None:
    """With the sizes that follow from those that are fixed, if the facts allow these."""
    known = given_all(facts, _equations(fixed))
    if known is None:
        return None
    sizes: dict[Symbol, Dim] = {symbol: known.simplify(symbol.dim) for symbol in symbols}
    whole = {symbol: size for symbol, size in sizes.items() if isinstance(size, int)}
    return whole if len(whole) == len(symbols) else None


def _verify(analysis: Analysis, sizes: Sizes) -> None:
    """The contract may leave out what is too involved for it."""
    if faults := infer_at(analysis, given_all(Facts(), _equations(sizes)) or Facts()).faults:
        at = spelled({symbol.name: size for symbol, size in sizes.items()})
        raise InferlintError(f"at {at}, {faults[0].message}; rule that out with --assume or --dim")


def _equations(sizes: Sizes) -> list[Condition]:
    return [equal(symbol.dim, size) for symbol, size in sizes.items()]


def _at(dim: Dim, sizes: Sizes) -> Dim:
    size: Dim = substitute(dim, {symbol.name: size for symbol, size in sizes.items()})
    return size


def _spelt(shape: Sequence[Dim], sizes: Sizes) -> str:
    return "x".join(str(_at(dim, sizes)) for dim in shape) or "scalar"
