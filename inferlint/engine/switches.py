"""The inputs that steer a branch, such as the `use_cache_branch` of a merged decoder."""

from __future__ import annotations

from inferlint.ir.dtypes import is_integer
from inferlint.ir.graph import Declared, Graph

MAX_DISTANCE = 8
"""How many nodes may lie between a switch and its branch."""


def is_single_number(declared: Declared) -> bool:
    """Whether an input is one boolean or integer."""
    dtype, shape = declared.dtype or "", declared.shape
    is_single = declared.kind == "tensor" and shape is not None and set(shape) <= {1}
    return is_single and (dtype == "bool" or is_integer(dtype))


def switches_of(graph: Graph) -> list[str]:
    """The open inputs of one number that lead to a node with several subgraphs to choose from."""
    small = [name for name, type_ in graph.inputs if is_single_number(type_) and not type_.elements]
    if not small:
        return []
    nodes = list(graph.all_nodes())
    reached = {name for node in nodes if len(node.operator.graphs) > 1 for name in node.inputs}
    if not reached:
        return []
    producers = {name: node for node in nodes for name in node.outputs}
    for _ in range(MAX_DISTANCE):
        reached |= {read for name in reached & producers.keys() for read in producers[name].inputs}
    return [name for name in small if name in reached]
