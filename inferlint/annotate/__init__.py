"""`annotate`: an ONNX model with the inferred types written into it."""

from __future__ import annotations

from inferlint.errors import InferlintError

TYPE_CHECKING = False  # As in the package above, which imports this one.
if TYPE_CHECKING:
    import os
    from collections.abc import Mapping

    from onnx import ModelProto


def annotate(
    model: str | os.PathLike[str] | ModelProto,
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
    from inferlint.annotate import files
    from inferlint.annotate.declare import declare
    from inferlint.api import analyze_model
    from inferlint.readers import read

    for name, spec in (inputs or {}).items():
        if not isinstance(spec, str):
            raise InferlintError(f"a model cannot declare the elements of {name!r}; give its type")
    report = analyze_model(read(model, None, inputs or {}), inputs, dims)
    proto = files.load(model)
    declare(proto, report._analysis, fix=fix)
    if output is not None:
        files.save(proto, model, output)
    return proto
