"""A whole ModelProto: its imports, its functions and its graph, taken as onnxruntime takes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from inferlint.ir.edits import Import
from inferlint.ir.graph import Function, Graph, Model, Remark
from inferlint.readers.onnx.convert import Converter, Reading, domain_name, read_opsets
from inferlint.readers.onnx.storage import ExternalData
from inferlint.readers.onnx.tensors import Constants
from inferlint.readers.onnx.types import nonstandard_dims
from inferlint.signatures import newest_opset, operators, signature_at
from inferlint.text.spelling import counted


def read_model(proto: Any, file: Path | None = None, *, scan: bool = False) -> Model:
    """Convert a ModelProto. Its external data may be beside `file`."""
    external = ExternalData(file)
    reading = Reading(Constants(external, scan=scan), proto.ir_version)
    opsets = read_opsets(proto.opset_import)
    if not opsets and proto.ir_version <= 2:
        opsets = {"": 1}
    implied: dict[str, int] = {}

    def opset_of(domain: str) -> int | None:
        if opsets and domain not in opsets and operators(domain):
            return implied.setdefault(domain, newest_opset(domain) or 1)
        return opsets.get(domain)

    graph = Converter(opset_of, reading).graph(proto.graph, overridable=proto.ir_version >= 4)
    functions = _functions(proto, opsets | implied, reading)
    remarks = [
        *(_not_imported(*opset) for opset in implied.items()),
        *reading.remarks,
        *_idle_recursion(graph, functions),
        *_flawed_weights(reading),
        *_absent_weights(external.absent),
        *nonstandard_dims(proto.graph),
    ]
    return Model(graph, functions, remarks, ir_version=proto.ir_version, opsets=opsets)


def read_function(proto: Any, opsets: Mapping[str, int]) -> Function:
    """The function of an operator's schema, which has its own opsets."""
    return standalone({**opsets, **read_opsets(proto.opset_import)}).function(proto)


def standalone(opsets: Mapping[str, int]) -> Converter:
    """A converter for the parts of a schema, which belong to no model."""
    return Converter(opsets.get, Reading(Constants(ExternalData(None)), 0), in_function=True)


def _not_imported(domain: str, opset: int) -> Remark:
    uses = f"the model uses the domain {domain or 'ai.onnx'!r}, but does not import it"
    return Remark("breaks-spec", f"{uses}; it is read as opset {opset}", edit=Import(domain, opset))


def _functions(
    model: Any, opsets: dict[str, int], reading: Reading
) -> dict[tuple[str, str, str], Function]:
    """A body becomes part of the model, so the model's version of a domain holds in it."""
    functions: dict[tuple[str, str, str], Function] = {}
    met = set()
    for proto in model.functions:
        domain, own = domain_name(proto.domain), read_opsets(proto.opset_import)
        key, subject = (domain, proto.name, proto.overload), f"the function {proto.name!r}"
        if key in met:
            reading.remarks.append(Remark("invalid-graph", f"{subject} is defined twice"))
        elif domain in opsets and signature_at(domain, proto.name, opsets[domain]):
            message = f"{subject} is named like an operator, which onnxruntime runs in its place"
            reading.remarks.append(Remark("runtimes-disagree", message))
        else:
            used = {name: opsets.get(name, version) for name, version in own.items()}
            functions[key] = Converter(used.get, reading, in_function=True).function(proto)
            if used != own:
                changes = _changed_meanings(subject, functions[key].body, own)
                reading.remarks += {remark.code: remark for remark in reversed(changes)}.values()
        met.add(key)
    return functions


def _changed_meanings(subject: str, body: Graph, own: Mapping[str, int]) -> list[Remark]:
    """A node must fit its operator in the function's opset too."""
    remarks = []
    for node in body.all_nodes():
        domain, name, _ = node.operator.key
        versions = own.get(domain, 0), node.operator.version or 0
        written, read = (signature_at(domain, name, version) for version in versions)
        imports = f"{subject} imports opset {versions[0]} and the model {versions[1]}"
        if written and not written.input_count[0] <= len(node.inputs) <= written.input_count[1]:
            message = f"{imports}, and {name} has the wrong number of inputs for the former"
            remarks.append(Remark("opset-mismatch", message, node))
        elif (written and written.since) != (read and read.since):
            message = f"{imports}, between which {name} changed; it is read as the model's"
            remarks.append(Remark("breaks-spec", message, node))
    return remarks


def _idle_recursion(
    graph: Graph, functions: Mapping[tuple[str, str, str], Function]
) -> Iterator[Remark]:
    """Functions that call themselves, though the model calls none. The walk meets the others."""
    if not functions:
        return
    idle = {key: _callees(function.body) for key, function in functions.items()}
    pending = _callees(graph)
    while pending:
        pending += idle.pop(pending.pop(), [])
    try:
        TopologicalSorter(idle).prepare()
    except CycleError as error:
        _, name, _ = error.args[1][0]
        yield Remark("invalid-graph", f"the function {name} calls itself")


def _callees(graph: Graph) -> list[tuple[str, str, str]]:
    return list({node.operator.key: None for node in graph.all_nodes()})


def _flawed_weights(reading: Reading) -> Iterator[Remark]:
    """One file that is cut short is one fault, however many tensors are past its end."""
    alike: dict[tuple[str, str], list[Remark]] = {}
    for flaw, remark in reading.flawed:
        alike.setdefault((remark.code, flaw.kind), []).append(remark)
    for first, *others in alike.values():
        more = f"; the like is true of {counted(len(others), 'more tensor')}" if others else ""
        yield first._replace(message=first.message + more)


def _absent_weights(names: list[str]) -> Iterator[Remark]:
    if names:
        others = f" and {len(names) - 1} more files are" if names[1:] else " is"
        where = f"{names[0]!r}{others} not in the model's folder"
        yield Remark("missing-weights", f"{where}; shapes are checked without these weights")
