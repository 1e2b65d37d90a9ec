"""`diff`: whether two nets are the same, whatever their names and the order of their nodes."""

from __future__ import annotations

TYPE_CHECKING = False  # As in the package above, which imports this one.
if TYPE_CHECKING:
    import os
    from collections.abc import Mapping, Sequence
    from typing import Any

    from onnx import ModelProto

    from inferlint.diff.result import Diff


def diff(
    a: str | os.PathLike[str] | ModelProto,
    b: str | os.PathLike[str] | ModelProto,
    inputs: Mapping[str, Any] | None = None,
    dims: Mapping[str, int] | None = None,
    init_nets: Sequence[str | os.PathLike[str] | None] = (None, None),
    *,
    assume: Sequence[str] = (),
    interface: bool = False,
) -> Diff:
    """Compare two nets by their dataflow or, with `interface`, only by what a caller sees.

    `inputs`, `dims` and `assume` are as for `analyze`, and each entry applies to whichever net has
    its name. `init_nets` has one init net, or None, for each of two Caffe2 nets.
    """
    from inferlint.api import analyze_model
    from inferlint.config import Settings
    from inferlint.diff.compare import compare
    from inferlint.errors import InferlintError
    from inferlint.names import Names, refuse_unused
    from inferlint.readers import read

    if not isinstance(init_nets, tuple | list) or len(init_nets) != 2:
        raise InferlintError(f"init_nets must have a path or None for each net, not {init_nets!r}")
    conditions = (assume,) if isinstance(assume, str) else tuple(assume)
    given = Settings(inputs or {}, dims or {}, conditions)
    models = [read(net, init, given.inputs) for net, init in zip((a, b), init_nets, strict=True)]
    names = [Names.of(model, given.inputs) for model in models]
    refuse_unused(given, names)
    first, second = (
        analyze_model(model, own.inputs, own.dims, assume=own.assume)
        for model, own in zip(models, (each.applicable(given) for each in names), strict=True)
    )
    return compare(first, second, interface=interface)
