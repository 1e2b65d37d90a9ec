"""From NetDefs, whose operators overwrite the blobs of a workspace, to graphs in single assignment.

A nested net becomes a subgraph, wired in one of two ways.

`If`, `While` and `Do` output every blob that their nets write, whether they list it or not. Their
inputs are the blob that controls them, then each output's earlier value, or "" if it has none.
Each subgraph takes those values and gives the new ones, with "" for a blob that it leaves alone.
The first output of a `While` is its condition. A blob local to a `Do` is named after its scope.

The step net of a `RecurrentNetwork` takes its `link_internal` blobs and the time step, and gives
back the former. Links go by name, so the node has `input_blobs` and `output_blobs` as attributes.
The body of an `ONNXWhile` takes and gives its external blobs. Both have a private workspace.

Every operator has the attribute `device_type`, which is 0 on a CPU. One whose first output
overwrites an input has the index of that input as `in_place`.
"""

from __future__ import annotations

from collections import ChainMap, Counter
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    Sequence,
)
from typing import Any, NamedTuple

from inferlint.errors import InferlintError
from inferlint.ir.graph import NOTHING, Declared, Graph, Model, Node, Operator
from inferlint.readers.caffe2.arguments import read_arguments, text
from inferlint.readers.caffe2.messages import parse_text

DOMAIN = "caffe2"
_UNDECLARED = Declared("unknown")
_NESTED_NETS = {"If": ("then_net", "else_net"), "While": ("cond_net", "loop_net"), "Do": ("net",)}


class _Call(NamedTuple):
    """An operator of a net. Blobs go by their names in the outermost workspace."""

    type: str
    name: str
    inputs: list[str]
    outputs: list[str]
    arguments: dict[str, Any]
    trace: str
    nets: dict[str, list[_Call]]
    ports: tuple[Sequence[str], Sequence[str]] = ((), ())
    """The blobs that a net with a private workspace takes, and those that it gives."""

    @property
    def device(self) -> int:
        return int(self.arguments["device_type"])


def read_model(
    net: Any, init_net: Any, given: Mapping[str, Declared], fed: Collection[str]
) -> Model:
    """One graph of both nets. Blobs that are `given` or `fed` are inputs, whatever fills them."""
    external = [text(blob) for blob in net.external_input]
    supplied = {*given, *fed}
    scope = _Scope({}, outermost=True)
    init_calls = _calls(init_net.op, str, init_net.device_option.device_type) if init_net else []
    calls = _calls(net.op, str, net.device_option.device_type)
    builder = _Builder({*external, *_mentioned([*init_calls, *calls])})
    nodes = []
    for index, call in enumerate(init_calls):
        outputs = ["" if blob in supplied else blob for blob in call.outputs]
        if any(outputs) or not outputs:
            name = f"init_net/{call.type}#{index}"
            position = index - len(init_calls)
            nodes.append(builder.node(call._replace(outputs=outputs), name, position, scope))
    filled = [blob for call in init_calls for blob in call.outputs if blob in supplied]
    for blob in (*external, *filled):
        builder.read(blob, scope)
    declared = {*builder.unwritten, *supplied}
    nodes += builder.nodes(calls, scope)
    # Caffe2 refuses a net that lists its inputs, and then reads a blob that is not among them.
    inputs = [blob for blob in builder.unwritten if blob in declared or not external]
    outputs = [scope.names.get(blob, blob) for blob in map(text, net.external_output)]
    return Model(builder.graph(text(net.name), inputs, nodes, outputs, given), blobs=builder.blobs)


def _mentioned(calls: list[_Call]) -> Iterator[str]:
    for call in calls:
        yield from (*call.inputs, *call.outputs)
        for net in call.nets.values():
            yield from _mentioned(net)


def _calls(ops: Iterable[Any], outer: Callable[[str], str], device: int) -> list[_Call]:
    """`outer` gives the name that a blob of these operators has in the outermost workspace."""
    return [_call(op, outer, device) for op in ops]


def _call(op: Any, outer: Callable[[str], str], device: int) -> _Call:
    inputs, outputs = _blobs(op.input, outer), _blobs(op.output, outer)
    arguments = read_arguments(op)
    device = op.device_option.device_type if op.HasField("device_option") else device
    arguments["device_type"] = device
    if outputs and outputs[0] in inputs:
        arguments["in_place"] = inputs.index(outputs[0])
    call = _Call(text(op.type), text(op.name), inputs, outputs, arguments, text(op.debug_info), {})
    if call.type == "ONNXWhile":
        return _with_body(call, op, outer)
    if call.type == "RecurrentNetwork":
        return _with_step_net(call, op, outer)
    if call.type not in _NESTED_NETS or not inputs:
        return call
    inner = _do_scope(call) if call.type == "Do" else outer
    for name in _NESTED_NETS[call.type]:
        if (net := _net_argument(op, name)) is not None:
            call.nets[name] = _calls(net.op, inner, device)
    written = [blob for net in call.nets.values() for each in net for blob in each.outputs]
    condition = inputs[:1] if call.type == "While" else []
    return call._replace(outputs=list(dict.fromkeys([*condition, *outputs, *written])))


def _do_scope(call: _Call) -> Callable[[str], str]:
    blobs = [*call.inputs[:-1], *call.outputs[:-1]]  # The last of each is the scope.
    names, indices = _listed(call, "inner_blobs", str), _listed(call, "outer_blobs_idx", int)
    if len(names) != len(indices) or not all(0 <= index < len(blobs) for index in indices):
        raise InferlintError(
            f"Do needs an index below {len(blobs)} in outer_blobs_idx for each of its "
            f"{len(names)} inner_blobs, but has {list(indices)}"
        )
    shared = {name: blobs[index] for name, index in zip(names, indices, strict=True)}
    return lambda blob: shared.get(blob, f"{call.inputs[-1]}/{blob}")


def _with_step_net(call: _Call, op: Any, outer: Callable[[str], str]) -> _Call:
    call.arguments["input_blobs"] = tuple(map(text, op.input))
    call.arguments["output_blobs"] = tuple(map(text, op.output))
    if (net := _net_argument(op, "step_net")) is None:
        return call
    linked = list(map(outer, _listed(call, "link_internal", str)))
    timestep = outer(str(call.arguments.get("timestep", "timestep")))
    nets = {"step_net": _calls(net.op, outer, call.device)}
    return call._replace(nets=nets, ports=([*linked, timestep], linked))


def _with_body(call: _Call, op: Any, outer: Callable[[str], str]) -> _Call:
    if (net := _net_argument(op, "body")) is None:
        return call
    inputs, outputs = _blobs(net.external_input, outer), _blobs(net.external_output, outer)
    carried = call.arguments.get("num_loop_carried_deps")
    count = carried + 2 if isinstance(carried, int) and carried >= 0 else len(call.inputs)
    nets = {"body": _calls(net.op, outer, call.device)}
    return call._replace(nets=nets, ports=(inputs[:count], outputs))


def _blobs(names: Iterable[bytes], outer: Callable[[str], str]) -> list[str]:
    return [outer(text(name)) for name in names]


def _listed(call: _Call, name: str, kind: type) -> tuple[Any, ...]:
    items = call.arguments.get(name, ())
    if not isinstance(items, tuple) or not all(isinstance(item, kind) for item in items):
        raise InferlintError(
            f"{call.type} needs {name} to be a list of {kind.__name__}, but it is {items!r}"
        )
    return items


def _net_argument(op: Any, name: str) -> Any:
    """The net in an argument, or None. Older files hold it as text."""
    for argument in op.arg:
        if text(argument.name) == name and argument.HasField("n"):
            return argument.n
        if text(argument.name) == name and argument.HasField("s"):
            try:
                return parse_text(text(argument.s))
            except ValueError as error:
                raise InferlintError(f"{name} of {text(op.type)} is not a net: {error}") from error
    return None


class _Scope(NamedTuple):
    names: MutableMapping[str, str]
    """For each blob, the name of its current value."""
    outermost: bool = False


class _Builder:
    def __init__(self, mentioned: Collection[str]) -> None:
        self._mentioned = mentioned  # No new name may be that of another blob.
        self.blobs: dict[str, str] = {}
        self.unwritten: dict[str, None] = {}  # Blobs that are read before anything writes them.
        self._versions: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._traces: dict[Node, str] = {}
        self._operators: dict[object, Operator] = {}

    def read(self, blob: str, scope: _Scope) -> str:
        if blob not in scope.names:
            self.unwritten[blob] = None
            self._taken.add(blob)
        return scope.names.get(blob, blob)

    def write(self, blob: str, scope: _Scope) -> str:
        scope.names[blob] = name = blob and self._new_name(blob, plain=scope.outermost)
        return name

    def _new_name(self, blob: str, *, plain: bool = False) -> str:
        """The first value of a blob in the outermost scope is `plain`: it keeps the name."""
        if plain and blob not in self._taken:
            self._taken.add(blob)
            return blob
        while True:
            self._versions[blob] += 1
            if (name := f"{blob}@{self._versions[blob]}") not in self._mentioned:
                self.blobs[name] = blob
                return name

    def nodes(self, calls: list[_Call], scope: _Scope) -> Iterator[Node]:
        """Caffe2 lets operators share a name, so the index is added to one that is shared."""
        uses = Counter(call.name for call in calls if call.name)
        for index, call in enumerate(calls):
            name = f"{call.name}#{index}" if uses[call.name] > 1 else call.name
            yield self.node(call, name, index, scope)

    def node(self, call: _Call, name: str, index: int, scope: _Scope) -> Node:
        inputs = [self.read(blob, scope) for blob in call.inputs]
        if call.type in _NESTED_NETS and inputs:
            control = inputs[-1] if call.type == "Do" else inputs[0]
            graphs = self._nested(call, scope)
            inputs = [control, *(self._earlier(blob, scope) for blob in call.outputs)]
        else:
            graphs = {role: self._private(role, call, scope) for role in call.nets}
        outputs = [self.write(blob, scope) for blob in call.outputs]
        node = Node(self._operator(call, graphs), name, index, inputs, outputs)
        if call.trace:
            self._traces[node] = call.trace
        return node

    def _earlier(self, blob: str, scope: _Scope) -> str:
        return scope.names.get(blob, blob if blob in self.unwritten else "")

    def _operator(self, call: _Call, graphs: dict[str, Graph]) -> Operator:
        key = call.type, len(call.outputs), repr(call.arguments), *graphs.values()
        if key not in self._operators:
            attributes = call.arguments | graphs
            self._operators[key] = Operator(DOMAIN, call.type, 1, len(call.outputs), attributes)
        return self._operators[key]

    def _nested(self, call: _Call, scope: _Scope) -> dict[str, Graph]:
        graphs = {}
        earlier: set[str] = set()  # What the condition net leaves for the body of its loop.
        for role, net in call.nets.items():
            inputs = {blob: self._new_name(blob) for blob in call.outputs}
            known = {b: n for b, n in inputs.items() if b in earlier or self._earlier(b, scope)}
            inner = _Scope(ChainMap(known, scope.names))
            nodes = list(self.nodes(net, inner))
            written = {blob for each in net for blob in each.outputs}
            outputs = [inner.names[blob] if blob in written else "" for blob in call.outputs]
            graphs[role] = self.graph(role, inputs.values(), nodes, outputs)
            earlier = written if call.type == "While" else earlier
        return graphs

    def _private(self, role: str, call: _Call, scope: _Scope) -> Graph:
        inner = _Scope(ChainMap({}, scope.names))
        inputs = [self.write(blob, inner) for blob in call.ports[0]]
        nodes = list(self.nodes(call.nets[role], inner))
        return self.graph(role, inputs, nodes, [self.read(blob, inner) for blob in call.ports[1]])

    def graph(
        self,
        name: str,
        inputs: Iterable[str],
        nodes: list[Node],
        outputs: list[str],
        types: Mapping[str, Declared] = NOTHING,
    ) -> Graph:
        typed = [(blob, types.get(blob, _UNDECLARED)) for blob in inputs]
        return Graph(name, typed, (), nodes, outputs, trace=lambda node: self._traces.get(node, ""))
