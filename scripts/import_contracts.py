"""A contract for import-linter, whose own ones miss a circle through a package's `__init__`."""

import networkx
from importlinter import Contract, ContractCheck, output


class NoCircles(Contract):
    """No file imports itself by way of others, be it lazily or only for types."""

    def check(self, graph, verbose):
        imports = {
            module: graph.find_modules_directly_imported_by(module) for module in graph.modules
        }
        groups = networkx.strongly_connected_components(networkx.DiGraph(imports))
        circles = [sorted(group) for group in groups if len(group) > 1]
        return ContractCheck(kept=not circles, metadata={"circles": circles})

    def render_broken_contract(self, check):
        for circle in check.metadata["circles"]:
            output.print_error(f"These import each other: {', '.join(circle)}")
