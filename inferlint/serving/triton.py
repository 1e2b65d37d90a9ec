"""A `config.pbtxt` that fits a model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial

from google.protobuf import text_format

from inferlint.dims import Dim, Symbol
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis
from inferlint.ir.graph import Model
from inferlint.ir.values import Tensor, Value
from inferlint.passes.rows import batch_of
from inferlint.readers.onnx import messages
from inferlint.readers.triton import MODEL, place_of
from inferlint.readers.triton.config import (
    ANY_SIZE,
    BACKEND,
    DATA_TYPES,
    ModelConfig,
    Port,
    config_class,
)
from inferlint.serving.bounds import OPEN_BATCH, deployed, greatest
from inferlint.serving.interface import outputs_of
from inferlint.serving.repository import mismatches


def settings(used: Analysis, plain: Analysis) -> tuple[str, list[str]]:
    """The text, and remarks on it. `used` has the user's settings and `plain` has none."""
    fed = [name for name in used.inputs.values if name not in used.model.graph.defaults]
    inputs = [_port("input", name, used.inputs.values[name]) for name in fed]
    remarks: list[str] = []
    outputs = list(_outputs(plain, remarks))
    config = ModelConfig(0, inputs, outputs)
    if batch := _batch(used, fed):
        bound = greatest(deployed(used), batch)
        most = OPEN_BATCH if bound is None else bound
        batched = ModelConfig(most, [*map(_batched, inputs)], [*map(_batched, outputs)])
        if refusals := mismatches(plain, batched):
            remarks.append(f"batching is off, or else: {refusals[0].message}")
        else:
            hint = f"max_batch_size is a default; set it with --assume '{batch.name} <= SIZE'"
            return _text(batched, plain), [*remarks, hint] if bound is None else remarks
    if refusals := mismatches(plain, config):
        raise InferlintError(f"Triton cannot serve this model: {refusals[0].message}")
    return _text(config, plain), remarks


def _port(side: str, name: str, value: Value) -> Port:
    if not (isinstance(value, Tensor) and value.ranked):
        hint = "; state its type with --input" if side == "input" else ""
        needs = f"Triton needs a tensor of known rank, but the {side} {name!r} is {value}"
        raise InferlintError(needs + hint * isinstance(value, Tensor))
    if value.dtype not in DATA_TYPES:
        raise InferlintError(f"Triton has no {value.dtype}, the dtype of the {side} {name!r}")
    dims = tuple(size if isinstance(size, int) else ANY_SIZE for size in value.shape)
    return Port(name, DATA_TYPES[value.dtype], dims or (1,))


def _outputs(analysis: Analysis, remarks: list[str]) -> Iterator[Port]:
    """Triton wants the very sizes that onnxruntime reports, which ONNX's inference foretells."""
    by_onnx = cache(partial(_inferred_by_onnx, analysis.model))
    for name, (declared, axes) in outputs_of(analysis).items():
        if axes is None or declared.dtype is None:
            undeclared = f"the output {name!r} declares no shape, so Triton may refuse its dims"
            remarks.append(f"{undeclared}; serve the copy that `inferlint annotate` writes")
            yield _port("output", name, analysis.main.type_of(name))
            continue
        sizes = [axis.declared for axis in axes]
        for index, (size, inferred) in enumerate(axes):
            if size != ANY_SIZE or inferred is None or inferred == ANY_SIZE:
                continue
            if by_onnx().get((name, index)) == inferred:
                sizes[index] = inferred
            else:
                always = f"axis {index} of the output {name!r} is always {inferred}"
                remarks.append(f"{always}; if onnxruntime finds that out, write it in place of -1")
        yield _port("output", name, Tensor(declared.dtype, sizes))


def _inferred_by_onnx(model: Model) -> dict[tuple[str, int], int]:
    """By output and axis. A size that is not fixed is 0."""
    from onnx import shape_inference

    assert model.file
    try:
        graph = shape_inference.infer_shapes(messages.load(model.file), data_prop=True).graph
    except (shape_inference.InferenceError, ValueError):
        return {}
    shapes = ((output.name, output.type.tensor_type.shape.dim) for output in graph.output)
    return {(name, axis): dim.dim_value for name, dims in shapes for axis, dim in enumerate(dims)}


def _batch(analysis: Analysis, fed: Sequence[str]) -> Symbol | None:
    """If it leads every input."""
    batch = batch_of(analysis)
    leading = {_first_size(analysis.main.type_of(name)) for name in fed}
    return next(iter(batch.symbols)) if batch is not None and leading == {batch} else None


def _first_size(value: Value) -> Dim | None:
    return value.shape[0] if isinstance(value, Tensor) and value.ranked and value.rank else None


def _batched(port: Port) -> Port:
    """Triton takes no empty dims, so one element a sample is spelt with a reshape."""
    rest = port.dims[1:]
    return port._replace(dims=rest) if rest else port._replace(dims=(1,), reshape=())


def _text(config: ModelConfig, analysis: Analysis) -> str:
    head, body = config_class()(backend=BACKEND), config_class()()
    body.max_batch_size = config.max_batch_size
    place = analysis.model.file and place_of(analysis.model.file)
    if place and place.artifact != MODEL:
        body.default_model_filename = place.artifact
    for entries, ports in ((body.input, config.inputs), (body.output, config.outputs)):
        for port in ports:
            entry = entries.add(name=port.name, data_type=port.data_type, dims=port.dims)
            if port.reshape is not None:
                entry.reshape.SetInParent()
    text = "".join(
        text_format.MessageToString(part, as_utf8=False, use_short_repeated_primitives=True)
        for part in (head, body)
    )
    return text.rstrip().replace("##", r"#\043")  # No name gives an order to a CI runner.
