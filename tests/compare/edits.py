"""Copies of ONNX models: disguised, or with one edit."""

import copy

import onnx
from onnx import helper


def _subgraphs(node):
    return [a.g for a in node.attribute if a.type == onnx.AttributeProto.GRAPH]


def _reads(node):
    inner = (n for g in _subgraphs(node) for each in g.node for n in _reads(each))
    return [*node.input, *inner, *(out.name for g in _subgraphs(node) for out in g.output)]


def _shuffle(nodes, rng):
    """Put the nodes in a random order in which they can run."""
    old = [copy.deepcopy(node) for node in nodes]
    producers = {name: i for i, node in enumerate(old) for name in node.output if name}
    needs = [{producers[name] for name in _reads(node) if name in producers} for node in old]
    readers = [[] for _ in old]
    for i, sources in enumerate(needs):
        for source in sources:
            readers[source].append(i)
    ready = [i for i, sources in enumerate(needs) if not sources]
    del nodes[:]
    while ready:
        i = ready.pop(rng.randrange(len(ready)))
        nodes.append(old[i])
        for reader in readers[i]:
            needs[reader].remove(i)
            ready += [] if needs[reader] else [reader]


def disguised(model, rng):
    """The same net with other inner names, symbols and order. A node `n` becomes `new/n`."""
    model = copy.deepcopy(model)
    names = {"": ""} | {v.name: v.name for v in (*model.graph.input, *model.graph.output)}

    def new(name):
        return names.setdefault(name, f"v{rng.getrandbits(48)}")

    def rename_nodes(nodes):
        _shuffle(nodes, rng)
        for node in nodes:
            node.name = node.name and f"new/{node.name}"
            node.input[:], node.output[:] = list(map(new, node.input)), list(map(new, node.output))
            for graph in _subgraphs(node):
                rename_graph(graph)

    def rename_graph(graph):
        for value in (*graph.input, *graph.output, *graph.value_info):
            value.name = new(value.name)
            for dim in value.type.tensor_type.shape.dim:
                if dim.dim_param.isidentifier():
                    dim.dim_param = f"{dim.dim_param[::-1]}_"
        for tensor in graph.initializer:
            tensor.name = new(tensor.name)
        graph.initializer.sort(key=lambda tensor: tensor.name)
        rename_nodes(graph.node)

    rename_graph(model.graph)
    model.graph.input.sort(key=lambda _: rng.random())
    for body in model.functions:
        body.input[:], body.output[:] = list(map(new, body.input)), list(map(new, body.output))
        rename_nodes(body.node)
    return model


def retype(graph, node):
    node.op_type = "Softsign" if len(node.input) == 1 else "PRelu"
    del node.attribute[:]
    return "changed", node.name


def insert_after(graph, node):
    index, name = list(graph.node).index(node), f"after/{node.name}"
    result, node.output[0] = node.output[0], name
    graph.node.insert(index + 1, helper.make_node("Softplus", [name], [result], name))
    return "added", name


def remove(graph, node):
    """Its readers read its first input."""
    for reader in graph.node:
        reader.input[:] = [node.input[0] if n == node.output[0] else n for n in reader.input]
    graph.node.remove(node)
    return "removed", node.name
