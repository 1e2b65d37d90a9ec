"""What Triton and its ONNX backend demand of a config before they load the model."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.readers.triton.config import ANY_SIZE, DATA_TYPES, DTYPES, ModelConfig, Port
from inferlint.serving.interface import Axis, Reported, inputs_of, outputs_of
from inferlint.serving.mismatch import mismatch
from inferlint.text.spelling import did_you_mean, first_few

_NO_BATCHING = "export it with a dynamic first axis, or set max_batch_size: 0 and list every axis"


def check(analysis: Analysis, config: ModelConfig) -> Iterator[Finding]:
    if config.max_batch_size < 0:
        yield mismatch(f"has max_batch_size: {config.max_batch_size}, but it must be 0 or more")
        return
    inputs, outputs = inputs_of(analysis), outputs_of(analysis)
    yield from _of_feeding(config, inputs, analysis.model.graph.defaults)
    for side, ports, own, tensors in (
        ("input", config.inputs, config.supplied, inputs),
        ("output", config.outputs, config.kept, outputs),
    ):
        for name, (declared, _) in tensors.items():
            if declared.kind in ("sequence", "optional", "opaque"):
                claim = f"is for Triton, which takes only tensors, but the {side} {name!r} is"
                yield mismatch(f"{claim} {declared}")
        for field, name, data_type in own:
            if name not in tensors:
                yield _unknown(f"{field} {name!r}", name, side, tensors)
            elif data_type:
                yield from _of_dtype(f"the {field} {name!r}", data_type, tensors[name])
        for port in ports:
            yield from _of_port(config, side, port, tensors)
    if config.max_batch_size and _is_completed(config):
        yield from _of_unlisted(config, analysis, inputs, outputs)


def _is_completed(config: ModelConfig) -> bool:
    """Whether Triton fills in the rest from the model."""
    has_inputs = config.inputs or any(each.field == "batch_input" for each in config.supplied)
    return not (has_inputs and config.outputs)


def _of_feeding(
    config: ModelConfig, inputs: Mapping[str, Reported], defaulted: Collection[str]
) -> Iterator[Finding]:
    listed = {port.name for port in config.inputs} | {each.name for each in config.supplied}
    if config.inputs and listed <= inputs.keys():  # Else a misspelt name explains the gap.
        for name, (declared, _) in inputs.items():
            if name not in listed and name not in defaulted:
                yield mismatch(f"has no input {name!r}, but the model takes it as {declared}")
    for port in config.inputs:
        subject = f"the input {port.name!r}"
        if port.optional and config.max_batch_size:
            yield mismatch(f"marks {subject} optional, which needs max_batch_size: 0")
        elif port.optional and port.name in inputs and port.name not in defaulted:
            yield mismatch(f"marks {subject} optional, but the model has no default for it")
        elif port.name in defaulted and not port.optional:
            claim = f"does not mark {subject} optional, but the model has a default for it"
            yield mismatch(claim, "remove the entry, or give it optional: true")


def _of_unlisted(
    config: ModelConfig,
    analysis: Analysis,
    inputs: Mapping[str, Reported],
    outputs: Mapping[str, Reported],
) -> Iterator[Finding]:
    """To complete a config that batches, Triton needs a batch in every tensor."""
    listed = {port.name for port in (*config.inputs, *config.outputs)} | set(
        analysis.model.graph.defaults
    )
    for side, tensors in (("input", inputs), ("output", outputs)):
        for name, tensor in tensors.items():
            if name not in listed and tensor.axes is not None and not _may_batch(tensor.axes):
                yield _unbatched(config, f"the {side} {name!r}", tensor)


def _unknown(entry: str, name: str, side: str, tensors: Mapping[str, Reported]) -> Finding:
    hint = did_you_mean(name, tensors) or f"; it has: {first_few(list(tensors), 8) or 'none'}"
    return mismatch(f"has the {entry}, but the model has no {side} of that name{hint}")


def _of_port(
    config: ModelConfig, side: str, port: Port, tensors: Mapping[str, Reported]
) -> Iterator[Finding]:
    subject, tensor = f"the {side} {port.name!r}", tensors.get(port.name)
    if tensor is None:
        yield _unknown(f"{side} {port.name!r}", port.name, side, tensors)
        return
    yield from _of_dtype(subject, port.data_type, tensor)
    if flaw := _flaw(port, subject, config.max_batch_size):
        yield flaw
    elif tensor.axes is None or (port.ragged and side == "output"):
        return
    elif port.ragged:
        if [axis.declared for axis in tensor.axes] != [ANY_SIZE]:
            claim = f"has allow_ragged_batch for {subject}, which needs one dynamic axis"
            yield mismatch(f"{claim}, but the model has {tensor.declared}")
    elif found := _of_shape(config, side, port, tensor):
        yield found


def _of_dtype(subject: str, data_type: str, tensor: Reported) -> Iterator[Finding]:
    dtype = tensor.declared.dtype
    if tensor.declared.kind == "tensor" and dtype and DTYPES.get(data_type) != dtype:
        given = f"data_type: {data_type}" if data_type else "no data_type"
        right = DATA_TYPES.get(dtype)
        hint = f"write data_type: {right}" if right else f"Triton has no {dtype}; add a Cast"
        yield mismatch(f"has {given} for {subject}, but the model has {dtype}", hint)


def _flaw(port: Port, subject: str, max_batch_size: int) -> Finding | None:
    """What is wrong with an entry's sizes whatever the model is."""
    if not port.dims:
        hint = "for one element, write dims: [1]" + " and reshape { }" * bool(max_batch_size)
        return mismatch(f"has no dims for {subject}", hint)
    for field, sizes in (("dims:", port.dims), ("reshape to", port.reshape or ())):
        if any(size < 1 and size != ANY_SIZE for size in sizes):
            claim = f"has {field} {list(sizes)} for {subject}"
            return mismatch(f"{claim}, but a size is 1 or more, or -1 for any")
    if port.reshape == () and not max_batch_size:
        claim = f"has an empty reshape for {subject}, which needs a max_batch_size above 0"
        return mismatch(claim, "for a scalar, write dims: [1] and no reshape")
    if _runs(port.dims) != _runs(port.shape):
        claim = f"has dims: {list(port.dims)} and a reshape to {list(port.shape)} for {subject}"
        return mismatch(f"{claim}, which differ in their elements or in where -1 is")
    return None


def _runs(sizes: Sequence[int]) -> list[int]:
    """How many elements there are before, between and after the dynamic sizes."""
    runs = [1]
    for size in sizes:
        if size == ANY_SIZE:
            runs.append(1)
        else:
            runs[-1] *= size
    return runs


def _of_shape(config: ModelConfig, side: str, port: Port, tensor: Reported) -> Finding | None:
    subject, axes = f"the {side} {port.name!r}", tensor.axes or ()
    field = "dims:" if port.reshape is None else "a reshape to"
    claim = f"has {field} {list(port.shape)} for {subject}"
    if not axes:
        is_scalar = all(size == 1 for size in port.shape)
        return None if is_scalar else mismatch(f"{claim}, which is a scalar", "write dims: [1]")
    if config.max_batch_size and not _may_batch(axes):
        return _unbatched(config, subject, tensor)
    readings = [axes[1:] if config.max_batch_size else axes]
    if _is_completed(config) and _may_batch(axes):  # The server's flags may turn batching on.
        readings.append(axes[1:])
    if any(_fits(port.shape, each, is_input=side == "input") for each in readings):
        return None
    notes = []
    if config.max_batch_size:
        notes.append(f"with max_batch_size: {config.max_batch_size}, the first axis is left out")
    elif len(port.shape) == len(axes) - 1:
        notes.append("with max_batch_size: 0, the first axis is listed too")
    if side == "output" and _fits(port.shape, readings[0], is_input=True):
        notes.append("a dynamic axis of an output must be -1, even where the inputs are fixed")
    right = [axis.declared for axis in readings[0]]
    hint = f"write dims: {right}" if right else "write dims: [1] and reshape { }"
    if port.reshape is not None:
        hint = f"the shape in reshape must be {right}"
    return mismatch(f"{claim}, but the model has {tensor.declared}", hint, notes=tuple(notes))


def _fits(shape: Sequence[int], axes: Sequence[Axis], *, is_input: bool) -> bool:
    """Only of an input may a config fix a size that the model leaves open."""
    return len(shape) == len(axes) and all(
        axis.may_be(size) or (is_input and axis.declared == ANY_SIZE)
        for size, axis in zip(shape, axes, strict=True)
    )


def _may_batch(axes: Sequence[Axis]) -> bool:
    return bool(axes) and axes[0].may_be(ANY_SIZE)


def _unbatched(config: ModelConfig, subject: str, tensor: Reported) -> Finding:
    claim = f"has max_batch_size: {config.max_batch_size}, but {subject} is {tensor.declared}"
    return mismatch(f"{claim}, with no dynamic first axis", _NO_BATCHING)
