"""The settings with which a model is served: Triton's config, and TensorRT's profile."""

from __future__ import annotations

from inferlint.diagnostics import Diagnostic
from inferlint.ir.graph import Model
from inferlint.readers.triton import place_of


def check_served(model: Model) -> list[Diagnostic]:
    """Where the config of a model in a Triton repository does not fit it."""
    if model.file is None or model.ir_version is None or not (place := place_of(model.file)):
        return []
    from inferlint.serving.repository import check

    return check(model, place)
