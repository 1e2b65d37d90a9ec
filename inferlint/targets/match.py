"""Whether a target's kernels take one call of an operator, and if not, why."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inferlint.ir.graph import Operator
from inferlint.ir.steps import Step
from inferlint.ir.values import Tensor, Value
from inferlint.signatures import Signature, parameter_at, role, signature_of
from inferlint.targets import Interval, Kernel, Limit, Support, Target, Tensors
from inferlint.targets.operands import Operand, Operands, is_static
from inferlint.text.spelling import one_of

DYNAMIC = "dynamic shape"
_NO_KERNEL = "it has no kernel for that operator"


class Type(NamedTuple):
    """As much of a value as a target asks about. What is None passes every limit."""

    name: str | None = None
    rank: int | None = None
    is_static: bool | None = None

    @classmethod
    def of(cls, value: Value | None) -> Type:
        if value is None or "unknown" in value.type_name:
            return cls()
        rank = value.rank if isinstance(value, Tensor) and value.ranked else None
        return cls(value.type_name, rank, is_static(value))


class Call(NamedTuple):
    operator: Operator
    inputs: tuple[Type, ...]
    outputs: tuple[Type, ...]

    @classmethod
    def of(cls, step: Step) -> Call:
        body, node = step
        inputs = tuple(Type.of(body.computed(name)) for name in node.inputs)
        outputs = tuple(Type.of(body.computed(name)) for name in node.outputs)
        return cls(step.operator, inputs, outputs)

    @classmethod
    def of_operands(cls, call: Operands) -> Call:
        def type_(it: Operand | None) -> Type:
            return Type.of(it.value)._replace(is_static=it.is_static) if it else Type()

        return cls(call.operator, tuple(map(type_, call.inputs)), tuple(map(type_, call.outputs)))

    def cast(self, casts: Mapping[str, str]) -> Call:
        """With other dtypes in place of some."""
        inputs, outputs = (
            tuple(it._replace(name=it.name and casts.get(it.name, it.name)) for it in types)
            for types in (self.inputs, self.outputs)
        )
        return Call(self.operator, inputs, outputs)


class Verdict(NamedTuple):
    support: Support
    reason: str = ""
    """A clause about the target, such as "it needs X to be float32, not float64"."""
    limit: Limit | None = None
    """The one that the call is beyond."""


def match(target: Target, call: Call) -> Verdict:
    """The first kernel that takes the call decides, as it is or else after the target's casts."""
    kernels = target.kernels.get((call.operator.domain, call.operator.type))
    if kernels is None:
        return Verdict(target.unlisted, _NO_KERNEL)
    if kernels[0] == Kernel(support="unsupported"):
        return Verdict("unsupported", _NO_KERNEL)
    verdict = _first(kernels, call)
    if verdict.support == "unsupported" and any(t.name in target.casts for t in call.inputs):
        after = _first(kernels, call.cast(target.casts))
        return verdict if after.support == "unsupported" else after
    return verdict


def unfit(target: Target, tensors: Tensors, value: Type) -> str | None:
    """What it is about a tensor that the target cannot hold, if anything."""
    dtypes, ranks, otherwise, static, without = tensors
    if otherwise == "supported":
        return None
    if value.rank is not None and not ranks.has(value.rank):
        return f"rank {value.rank}"
    if dtypes and value.name and not {value.name, target.casts.get(value.name)} & {*dtypes}:
        return f"dtype {value.name}"
    if value.name and value.name.partition("(")[0] in without:
        return f"dtype {value.name}"
    return DYNAMIC if static and value.is_static is False else None


def _first(kernels: Sequence[Kernel], call: Call) -> Verdict:
    """Narrow the kernels down, one property at a time. The reason is why the best ones went."""
    candidates, reason = list(range(len(kernels))), ""
    for what, actual, limits in _properties(kernels, call):
        wanted = [limits[i] for i in candidates if kernels[i].support == "supported"]
        wanted = wanted or [limits[i] for i in candidates if kernels[i].support == "fallback"]
        if wanted and not reason and not any(_admits(limit, actual) for limit in wanted):
            reason = f"it needs {what} to be {_choices(wanted)}, not {actual}"
        candidates = [i for i in candidates if _admits(limits[i], actual)]
    support = kernels[candidates[0]].support if candidates else "unsupported"
    return Verdict(support, reason)


def _properties(kernels: Sequence[Kernel], call: Call) -> Iterator[tuple[str, object, list[Any]]]:
    """Each known property of the call: its name, its value, and each kernel's limit on it."""
    operator = call.operator
    signature = signature_of(operator)
    yield "the opset", operator.version or 1, [kernel.opsets for kernel in kernels]
    for name in dict.fromkeys(name for kernel in kernels for name in kernel.attributes):
        value = operator.attributes.get(name, "unset")
        yield name, value, [kernel.attributes.get(name) for kernel in kernels]
    first = (*call.inputs, *call.outputs, Type())[0]
    subject = role(signature, 0) if call.inputs else "the output"
    if first.name:
        yield subject, first.name, [kernel.dtypes for kernel in kernels]
    if signature:
        for name, variable, type_name in _typed_parameters(signature, call):
            yield name, type_name, [kernel.types.get(variable) for kernel in kernels]
    if first.rank is not None:
        yield f"the rank of {subject}", first.rank, [kernel.ranks for kernel in kernels]


def _typed_parameters(signature: Signature, call: Call) -> Iterator[tuple[str, str, str]]:
    for parameters, types in ((signature.inputs, call.inputs), (signature.outputs, call.outputs)):
        for index, (type_name, _, _) in enumerate(types):
            if type_name and (parameter := parameter_at(parameters, index)):
                yield parameter.name, parameter.type, type_name


def _admits(limit: Any, actual: Any) -> bool:
    return limit is None or (limit.has(actual) if isinstance(limit, Interval) else actual in limit)


def _choices(limits: Sequence[Any]) -> str:
    if not isinstance(limits[0], Interval):
        return one_of(list(dict.fromkeys(item for limit in limits for item in limit)))
    intervals: list[Interval] = []
    for interval in sorted(limits, key=lambda interval: interval.least):
        if intervals and intervals[-1].has(max(interval.least - 1, intervals[-1].least)):
            last = intervals.pop()
            most = (
                None
                if last.most is None or interval.most is None
                else max(last.most, interval.most)
            )
            interval = Interval(last.least, most)
        intervals.append(interval)
    return one_of(intervals)
