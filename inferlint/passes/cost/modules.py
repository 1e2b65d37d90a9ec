"""The module of the source model that a step is from, as far as the file tells."""

from __future__ import annotations

import re

from inferlint.ir.steps import Step

Module = tuple[str, ...]


def module_of(step: Step) -> Module:
    """From the exporter's note, else from the node's name, else from the name of its weight."""
    if scope := step.body.graph.scope(step.node):
        return _parts(scope)
    if "/" in step.node.name:
        return _parts(step.node.name)[:-1]
    weights = (name for name in step.node.inputs[1:] if _is_weight(step, name))
    return _parts(next(weights, ""))[:-1]


def _is_weight(step: Step, name: str) -> bool:
    producer = step.body.variable(name).producer
    return name != "" and (producer is None or producer.node.index < 0)


def _parts(path: str) -> Module:
    """A number stays with the list that it indexes, as in `layers.0`."""
    return tuple(filter(None, re.split(r"/|\.(?!\d+(?:[./]|$))", path)))
