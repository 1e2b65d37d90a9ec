"""Where a node is: in the Python that was exported, and in a text model."""

from __future__ import annotations

import re
from functools import cached_property

from inferlint.diagnostics import Source
from inferlint.ir.graph import Model, Node
from inferlint.ir.steps import Step

_PYTHON_FRAME = re.compile(r'File "([^"\n]+)", line (\d{1,9})')
_TORCHSCRIPT_FRAME = re.compile(r"^(.+\.py)\((\d{1,9})\): ", re.MULTILINE)
_FRAMEWORK = re.compile(
    r"-packages/(torch|onnxscript)/|\bcaffe2/python/|^<"
    r"|\btorch/(nn|jit|onnx|fx|export|autograd|ao|functional|_[a-z]\w*)\b"
)
"""Its files, installed or in a checkout. A user may well have a folder named `torch`."""

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_NAME = rf"{_STRING}|\w+"
_WRITE = re.compile(
    rf"""
      (?<![\w"]) "?output"? \s*:\s* (?P<fields> {_STRING} | \[ (?:\s*{_STRING}\s*,?)* \s*\] )
    | (?<![\w"]) (?P<assigned> (?:{_NAME}) (?:[\s,]*, \s* (?:{_NAME})){{0,255}} ) [\s,]* = \s*
      [\w.:]+ \s* [<(]
    | {_STRING} | \#.*
    """,
    re.VERBOSE,
)
"""`output: "y"` in protobuf's text and JSON forms, or `y = Relu(` in ONNX's; else text to skip."""


def python_source(step: Step) -> Source | None:
    """The innermost frame that is not the framework's own, of the node or one that encloses it."""
    frames = [
        frame for body, node in reversed(step.path) for frame in _frames(body.graph.trace(node))
    ]
    own = [frame for frame in frames if not _FRAMEWORK.search(frame.file.replace("\\", "/"))]
    return next(iter(own or frames), None)


def _frames(trace: str) -> list[Source]:
    """Innermost first, as TorchScript lists them. Python lists them the other way."""
    found = _PYTHON_FRAME.findall(trace)[::-1] or _TORCHSCRIPT_FRAME.findall(trace)
    return [Source(file, int(line)) for file, line in found]


class Lines:
    """Finds nodes in a text model by the values that they write.

    Parsers keep no positions. Where a name is written more than once, nodes and lines are paired
    from the end, because the nodes of a Caffe2 init net come first and are in another file.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    def of(self, node: Node) -> int | None:
        return self._lines.get(node)

    @cached_property
    def _lines(self) -> dict[Node, int]:
        model = self._model
        if model.file is None or not model.is_text:
            return {}
        written = _writes(model.file.read_text("utf-8-sig", "replace"))
        graphs = [model.graph, *(function.body for function in model.functions.values())]
        lines = {}
        for node in reversed([node for graph in graphs for node in graph.all_nodes()]):
            for name in node.outputs:
                if remaining := written.get(model.shown(name)):
                    lines[node] = remaining.pop()
        return lines


def _writes(text: str) -> dict[str, list[int]]:
    """For each name, the lines of the nodes that write it."""
    written: dict[str, list[int]] = {}
    line, offset = 1, 0
    for match in _WRITE.finditer(text):
        if names := match["fields"] or match["assigned"]:
            line, offset = line + text.count("\n", offset, match.start()), match.start()
            for name in re.findall(_NAME, names):
                written.setdefault(_unquoted(name), []).append(line)
    return written


def _unquoted(name: str) -> str:
    return name.removeprefix('"').removesuffix('"')
