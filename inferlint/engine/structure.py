"""Faults in the wiring of a graph, and an order in which its nodes can be walked all the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

from inferlint.engine.order import Flaw, in_order
from inferlint.ir.edits import PassThrough, RenameNodes
from inferlint.ir.graph import Graph, Node
from inferlint.ir.values import Tensor

GraphRole: TypeAlias = Literal["main", "subgraph", "function"]

_TOLERATED = "breaks-spec"


class Structure(NamedTuple):
    order: Sequence[Node]
    flaws: Sequence[Flaw] = ()
    ambiguous: frozenset[str] = frozenset()
    """Names with more than one definition."""


def examine(graph: Graph, role: GraphRole, *, is_onnx: bool = True) -> Structure:
    """A subgraph may use outer values: the graph that holds it checks that they exist."""
    given = [name for name, _ in (*graph.inputs, *graph.constants)]
    outer = graph.free_names if role == "subgraph" else []
    flaws = list(_duplicate_names(graph))
    if is_onnx:
        flaws += [*_returned_from_outside(graph, outer), *_shadowed(graph, role)]
    if _is_sound(graph, [*given, *outer]):
        return Structure(graph.nodes, flaws)
    producers: dict[str, Node | None] = dict.fromkeys(given)
    repeated = _repeated_constants(graph) if role == "main" else set()
    flaws += [
        Flaw(f"the constant {name!r} is defined twice; the last one counts", code=_TOLERATED)
        for name in sorted(repeated)
    ]
    ambiguous = {name for name, times in Counter(given).items() if times > 1} - repeated
    flaws += [
        Flaw(f"{name!r} is defined twice, as an input or a constant") for name in sorted(ambiguous)
    ]
    for node in graph.nodes:
        for name in filter(None, node.outputs):
            if name in producers and name not in repeated:
                first = producers[name]
                other = f"by {first.label}" if first else "as an input or a constant"
                flaws.append(Flaw(f"{name!r} is defined twice: here and {other}", node, [name]))
                ambiguous.add(name)
            elif name not in ambiguous:
                producers[name] = node
    if role != "subgraph":
        flaws += _undefined(graph, list(producers))
    order, disorder = in_order(graph, producers, _TOLERATED if role == "main" else "invalid-graph")
    flaws += disorder
    first_of_all = [node for node in graph.nodes if repeated.intersection(node.outputs)]
    return Structure(list(dict.fromkeys([*first_of_all, *order])), flaws, frozenset(ambiguous))


def _repeated_constants(graph: Graph) -> set[str]:
    """The names that are defined several times, each time as a constant of one type."""
    types: dict[str, list[object]] = {name: [None] for name, _ in graph.inputs}
    for name, value in graph.constants:
        types.setdefault(name, []).append(str(value))
    for node in graph.nodes:
        values = list(node.operator.attributes.values()) if node.operator.is_literal else []
        type_ = str(values[0]) if values and isinstance(values[0], Tensor) else None
        for name in node.outputs:
            types.setdefault(name, []).append(type_)
    return {name for name, each in types.items() if each[1:] and {*each} == {each[0]} != {None}}


def _returned_from_outside(graph: Graph, outer: Sequence[str]) -> Iterator[Flaw]:
    for name in filter(outer.__contains__, graph.outputs):
        message = f"the subgraph {graph.name!r} returns {name!r}, a value of the graph around it"
        hint = "pass it through an Identity node inside the subgraph"
        yield Flaw(message, help=hint, edit=PassThrough(name))


def _shadowed(graph: Graph, role: GraphRole) -> Iterator[Flaw]:
    """A subgraph's node must not define a name that is already defined around it."""
    holders = [node for node in graph.nodes if node.operator.graphs]
    if not holders:
        return
    producers: dict[str, Node | None] = {
        name: node for node in graph.nodes for name in node.outputs
    }
    producers |= dict.fromkeys(name for name, _ in (*graph.inputs, *graph.constants))
    for holder in holders:
        for name in filter(producers.__contains__, _defined_within(holder)):
            first = producers[name]
            message = f"a subgraph of {holder.operator.type} defines {name!r} again"
            is_earlier = first is None or first.index < holder.index
            if first is None or (
                _surely_before(first, holder, producers) if role == "main" else is_earlier
            ):
                yield Flaw(message, holder, help="rename the value in the subgraph")
            elif is_earlier:
                yield Flaw(
                    message, holder, help="rename the value in the subgraph", code=_TOLERATED
                )


def _defined_within(holder: Node) -> list[str]:
    nodes = (node for graph in holder.operator.graphs for node in graph.all_nodes())
    return [name for node in nodes for name in node.outputs if name]


def _surely_before(first: Node, second: Node, producers: dict[str, Node | None]) -> bool:
    """In onnxruntime's order, which starts with the nodes that read no other node's output."""

    def sources(node: Node) -> list[Node]:
        read = (producers.get(name) for name in node.reads if name)
        return [source for source in read if source and not source.operator.is_literal]

    if first.operator.is_literal:
        return True
    if not sources(first):
        return first.index < second.index or bool(sources(second))
    pending, ancestors = [second], set[Node]()
    while pending:
        new = set(sources(pending.pop())) - ancestors
        ancestors |= new
        pending += new
    return first in ancestors


def _is_sound(graph: Graph, given: list[str]) -> bool:
    """Whether each value is defined once, before it is used."""
    defined = {"", *given}
    expected = len(given) + 1
    for node in graph.nodes:
        if not defined.issuperset(node.reads):
            return False
        defined.update(node.outputs)
        expected += len(node.outputs) - node.outputs.count("")
    return len(defined) == expected and defined.issuperset(graph.outputs)


def _duplicate_names(graph: Graph) -> Iterator[Flaw]:
    if len({node.name for node in graph.nodes}) == len(graph.nodes):
        return
    named: dict[str, list[Node]] = {}
    for node in filter(attrgetter("name"), graph.nodes):
        named.setdefault(node.name, []).append(node)
    tolerated = []
    for name, nodes in named.items():
        message = f"{len(nodes)} nodes are named {name!r}; names must be unique"
        flaw = Flaw(message, nodes[-1], edit=RenameNodes())
        if sum(not node.operator.is_literal for node in nodes) > 1:
            yield flaw
        elif len(nodes) > 1:
            tolerated.append(flaw._replace(code=_TOLERATED))
    yield from tolerated[:1]


def _undefined(graph: Graph, defined: list[str]) -> Iterator[Flaw]:
    from difflib import get_close_matches

    readers = {name: node for node in reversed(graph.nodes) for name in node.reads}
    for count, name in enumerate(graph.free_names):
        node = readers.get(name)
        subject = f"{_reader(node, name)} reads {name!r}" if node else f"the graph outputs {name!r}"
        unused = (
            [n for n in defined if n not in readers and n not in graph.outputs]
            if count < 10
            else []
        )
        close = get_close_matches(name, unused[:1000], 1)
        hint = f"nothing reads {close[0]!r}; is that the value meant?" if close else None
        yield Flaw(f"{subject}, which nothing defines", node, node.outputs if node else (), hint)


def _reader(node: Node, name: str) -> str:
    """The operator that reads a value, or the node in one of its subgraphs that does."""
    inner = node
    while name not in inner.inputs:
        nodes = (each for graph in inner.operator.graphs for each in graph.nodes)
        if not (deeper := next((each for each in nodes if name in each.reads), None)):
            break
        inner = deeper
    return node.operator.type if inner is node else f"{inner.label}, inside {node.operator.type},"
