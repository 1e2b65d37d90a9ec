"""The functions of the library."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from inferlint.errors import InferlintError
from inferlint.readers import read
from inferlint.readers.sources import Source, resolved
from inferlint.report import Report
from inferlint.request import Request

if TYPE_CHECKING:
    from onnx import ModelProto

    from inferlint.chains import Why
    from inferlint.compare.result import Diff
    from inferlint.costing import Cost
    from inferlint.fixes.result import Repair
    from inferlint.linking.result import Link


def analyze(
    model: Source,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    init_net: Source | None = None,
    target: str | os.PathLike[str] | None = None,
    *,
    assume: Sequence[str] = (),
    values: Mapping[str, int] | None = None,
    batch: str | None = None,
    scan_weights: bool = False,
) -> Report:
    """Infer the dtype and shape of every value in a model, and find its faults.

    The model is a path, bytes, a binary file, an `onnx.ModelProto` or a `torch.onnx.ONNXProgram`.
    `inputs` maps a name to a type such as `"float32[batch,3,224,224]"` or to a NumPy array, and
    `dims` maps a symbol to a size. Both override what the model declares. `init_net` is the init
    net of a Caffe2 model, `target` the name or file of a backend to check against, and `assume`
    has conditions such as `"seq <= 512"` on the sizes that are shipped. `values` fixes inputs of
    one boolean or integer, such as a switch. `scan_weights` searches the large weights too for
    infinities and NaN. `batch` names the axis that is the batch, or is `"none"`.

    Faults in the model are diagnostics of the report. An unreadable file or a bad argument raises
    `InferlintError`.
    """
    inputs, dims = dict(inputs or {}), dict(dims or {})
    request = Request(
        read(model, init_net, inputs, scan=scan_weights),
        inputs,
        dims,
        assume,
        target,
        dict(values or {}),
        batch,
    )
    return Report(request, *request.check())


def why(
    model: Source,
    value: str,
    axis: int | None = None,
    *,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    init_net: Source | None = None,
    assume: Sequence[str] = (),
) -> Why:
    """The nodes that gave a value its shape, or one axis of it. The rest is as for `analyze`."""
    return analyze(model, inputs, dims, init_net, assume=assume).why(value, axis)


def cost(
    model: Source,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    init_net: Source | None = None,
    *,
    assume: Sequence[str] = (),
    values: Mapping[str, int] | None = None,
) -> Cost:
    """A model's MACs, parameters and memory, as formulas. The arguments are as for `analyze`."""
    from inferlint.costing import Cost

    net = read(model, init_net, inputs or {})
    return Cost(Request(net, inputs or {}, dims or {}, assume, values=values or {}).analyze())


def annotate(
    model: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    fix: bool = False,
    inputs: Mapping[str, str] | None = None,
    dims: Mapping[str, int] | None = None,
) -> ModelProto:
    """A copy of a model that declares the inferred type of every value, as `value_info`.

    False declarations stay as they are unless `fix` is set. `inputs` and `dims` are as for
    `analyze`, and the copy declares its inputs accordingly. With `output` the copy is also saved,
    whole or not at all, with its external data beside it.
    """
    from inferlint.fixes.declare import declare
    from inferlint.writer import files
    from inferlint.writer.document import Document

    _require_types(inputs or {})
    source = resolved(model)
    analysis = Request(read(source, None, inputs or {}), inputs or {}, dims or {}).analyze()
    document = Document(source)
    declare(document.proto, analysis, fix=fix)
    proto = document.whole()
    if output is not None:
        files.save(document, output)
    return proto


def fix(
    model: Source,
    output: str | os.PathLike[str] | None = None,
    *,
    inputs: Mapping[str, str] | None = None,
    dims: Mapping[str, int] | None = None,
    values: Mapping[str, int] | None = None,
    batch: str | None = None,
    target: str | os.PathLike[str] | None = None,
    fold: bool = False,
    unsafe: bool = False,
) -> Repair:
    """Repair an ONNX model, free its frozen sizes, or make it static.

    `inputs` has the types that inputs are to have, and `dims` and `values` what is to be fixed.
    `fold` folds constants, and `unsafe` allows the fixes that change results. The rest is as for
    `analyze`. Without `output`, nothing is written.

    If the model cannot be repaired, `InferlintError` names all that is in the way.
    """
    from inferlint.fixes import pipeline
    from inferlint.writer.document import Document

    _require_types(inputs or {})
    order = pipeline.Order(inputs or {}, dims or {}, values or {}, batch, target, fold, unsafe)
    return pipeline.fix(Document(resolved(model)), order, output)


def _require_types(inputs: Mapping[str, object]) -> None:
    for name, spec in inputs.items():
        if not isinstance(spec, str):
            raise InferlintError(f"a model cannot declare the elements of {name!r}; give its type")


def diff(
    a: Source,
    b: Source,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    init_nets: Sequence[Source | None] = (None, None),
    *,
    assume: Sequence[str] = (),
    interface: bool = False,
) -> Diff:
    """Compare two nets by their dataflow or, with `interface`, only by what a caller sees.

    `inputs`, `dims` and `assume` are as for `analyze`, and each entry applies to whichever net has
    its name. `init_nets` has one init net, or None, for each of two Caffe2 nets.
    """
    from inferlint.compare.nets import compare

    if not isinstance(init_nets, tuple | list) or len(init_nets) != 2:
        raise InferlintError(f"init_nets must have a path or None for each net, not {init_nets!r}")
    first, second = _requests(zip((a, b), init_nets, strict=True), inputs, dims, assume)
    return compare(first.check(), second.check(), interface=interface)


def link(
    *models: Source,
    wires: Sequence[str] = (),
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    assume: Sequence[str] = (),
    values: Mapping[str, int] | None = None,
) -> Link:
    """Check that models fit together, and find what they need of their sizes when they do.

    An output feeds the inputs of its name in later models. `wires` has others as `"OUT=IN"`, with
    `*` for any text and `MODEL:` before a name where needed. The rest is as for `diff`.
    """
    from inferlint.linking.link import link

    requests = _requests(((model, None) for model in models), inputs, dims, assume, values)
    return link([request.analyze() for request in requests], _several(wires))


def _requests(
    nets: Iterable[tuple[Source, Source | None]],
    inputs: Mapping[str, Any] | None,
    dims: Mapping[str, int] | None,
    assume: Sequence[str],
    values: Mapping[str, int] | None = None,
) -> list[Request]:
    """Each setting applies to the nets that have its name, and one of them must."""
    from inferlint.project.names import Names, refuse_unused
    from inferlint.project.settings import Settings

    given = Settings(inputs or {}, dims or {}, _several(assume), values=values or {})
    models = [read(net, init, given.inputs) for net, init in nets]
    names = [Names.of(model, given.inputs) for model in models]
    refuse_unused(given, names)
    return [own.applicable(given).request(model) for model, own in zip(models, names, strict=True)]


def _several(texts: Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
