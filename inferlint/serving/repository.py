"""A model in a Triton repository, held against its config."""

from __future__ import annotations

import os
from collections.abc import Iterator

from inferlint.describe.findings import describe_all
from inferlint.diagnostics import Diagnostic
from inferlint.engine.workspace import workspace
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.graph import Model
from inferlint.readers.triton import Place
from inferlint.readers.triton.config import ModelConfig, read_config
from inferlint.request import Request
from inferlint.serving import loading, running
from inferlint.serving.mismatch import mismatch


@workspace()
def check(model: Model, place: Place) -> list[Diagnostic]:
    """Triton sees the file as it is, so no flag or setting applies."""
    config = read_config(place.config)
    if place.version not in config.versions:
        return []
    is_loaded = place.artifact in config.filenames
    if not is_loaded and any((place.version / name).exists() for name in config.filenames):
        return []
    analysis = Request(model).analyze()
    misplaced = describe_all(analysis, _of_place(config, place))
    return misplaced + mismatches(analysis, config) if is_loaded else misplaced


def mismatches(analysis: Analysis, config: ModelConfig) -> list[Diagnostic]:
    """Why Triton would not load the model or, if it would, which requests would go wrong."""
    if refusals := list(loading.check(analysis, config)):
        return describe_all(analysis, refusals)
    return [] if analysis.faults else describe_all(*running.check(analysis.model, config))


def _of_place(config: ModelConfig, place: Place) -> Iterator[Finding]:
    folder = place.config.parent
    names = [os.path.basename(os.path.abspath(folder)), folder.resolve().name]
    if config.name and config.name not in names:
        claim = f"has the name {config.name!r}, but its folder is {names[0]!r}"
        yield mismatch(claim, "remove the name, or rename the folder")
    if place.artifact not in config.filenames:
        claim = f"loads {config.filenames[0]!r}, which version {place.version.name} does not have"
        yield mismatch(claim, f"rename {place.artifact!r}, or set default_model_filename to it")
