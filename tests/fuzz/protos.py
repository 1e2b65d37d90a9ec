"""Reading and editing nodes and models."""

import onnx
from onnx import helper, numpy_helper

from inferlint.signatures import history, signature_at


def subgraphs(node):
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def reads(node):
    """The names that a node and its subgraphs read, the subgraphs' own among them."""
    inner = (name for graph in subgraphs(node) for each in graph.node for name in reads(each))
    return [name for name in (*node.input, *inner) if name]


def renamed(node, names):
    """A copy of a node that reads other values."""
    copy = onnx.NodeProto()
    copy.CopyFrom(node)
    copy.input[:] = [names.get(name, name) for name in node.input]
    for graph in subgraphs(copy):
        for inner in graph.node:
            inner.CopyFrom(renamed(inner, names))
    return copy


def set_attribute(node, name, value):
    """None removes it."""
    kept = [attribute for attribute in node.attribute if attribute.name != name]
    del node.attribute[:]
    node.attribute.extend(kept)
    if value is not None:
        kind = onnx.AttributeProto.INTS if value == [] else None
        node.attribute.append(helper.make_attribute(name, value, attr_type=kind))


def respell(node, opset, constants):
    """Write a node as its opset has it: the axes of Squeeze, say, were once an attribute."""
    signature = signature_at(node.domain, node.op_type, opset)
    if signature is None or signature.vendor:
        return
    latest = history(node.domain, node.op_type)[-1]
    for index, parameter in reversed(list(enumerate(latest.inputs))):
        is_last_and_constant = index == len(node.input) - 1 and node.input[index] in constants
        if is_last_and_constant and parameter.name in signature.attributes:
            set_attribute(node, parameter.name, constants[node.input.pop()].tolist())
    for name in latest.attributes.keys() - signature.attributes.keys():
        set_attribute(node, name, None)


def declaration(name, example, dims=None):
    """An input that takes values like the example: an array, or a dict of floats."""
    if isinstance(example, dict):
        item = helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, [])
        return helper.make_value_info(
            name, helper.make_map_type_proto(onnx.TensorProto.INT64, item)
        )
    number = helper.np_dtype_to_tensor_dtype(example.dtype)
    return helper.make_tensor_value_info(name, number, example.shape if dims is None else dims)


def model_of(nodes, inputs, constants, opsets):
    """Every value is an output. Inputs and constants that no node reads are left out."""
    read = {name for node in nodes for name in reads(node)}
    graph = helper.make_graph(
        nodes,
        "fuzz",
        [value for value in inputs if value.name in read],
        [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output if name],
        [numpy_helper.from_array(array, name) for name, array in constants.items() if name in read],
    )
    domains = sorted({"", *(node.domain for node in nodes)})
    imports = [helper.make_opsetid(domain, opsets.get(domain, 1)) for domain in domains]
    return helper.make_model(graph, opset_imports=imports, ir_version=10)


def without(model, names):
    """A copy of a model that lacks the nodes with these names, and all that depends on them."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    del copy.graph.node[:], copy.graph.output[:]
    lost = set()
    for node in model.graph.node:
        if node.name in names or lost.intersection(reads(node)):
            lost.update(node.output)
        else:
            copy.graph.node.append(node)
    copy.graph.output.extend(value for value in model.graph.output if value.name not in lost)
    return copy
