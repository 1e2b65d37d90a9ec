"""What the page's script needs to show a model at any sizes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from inferlint.describe.why import why_of
from inferlint.ir.analysis import Analysis
from inferlint.ir.steps import Variable
from inferlint.ir.values import Tensor, Value, is_inferred
from inferlint.passes.cost.memory import memory
from inferlint.render.html.formulas import Formulas
from inferlint.text.terminal import printable

MAX_EXPLAINED = 5000
"""So many values have their `why` in the page. For the others it has the command."""


class Table:
    """Each distinct row once, known by its place."""

    def __init__(self) -> None:
        self._places: dict[Hashable, int] = {}

    def __call__(self, row: Hashable) -> int:
        return self._places.setdefault(row, len(self._places))

    @property
    def rows(self) -> list[Hashable]:
        return list(self._places)


class Data:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self.formula = analysis, Formulas()
        self._texts, self._types, self._links, self._chains = Table(), Table(), Table(), Table()
        self._type_places: dict[Value, int] = {}

    def type(self, value: Value) -> int:
        """A tensor is its dtype, and the formula and the text of each dim. Others are only text."""
        if value not in self._type_places:
            row: Hashable = (printable(str(value)),)
            if isinstance(value, Tensor) and value.ranked:
                texts = (str(dim) if is_inferred(dim) else "?" for dim in value.shape)
                row = value.dtype, tuple(zip(map(self.formula, value.shape), texts, strict=True))
            self._type_places[value] = self._types(row)
        return self._type_places[value]

    def document(self) -> dict[str, Any]:
        """Ask last, once all that the page shows has its place."""
        values, lives = self._values(), self._lives()
        return {
            "values": values,
            "lives": lives,
            "start": self.formula(memory(self._analysis).lives.at_start),
            "types": self._types.rows,
            "chains": self._chains.rows,
            "links": self._links.rows,
            "texts": self._texts.rows,
            "formulas": self.formula.entries,
        }

    def _text(self, text: str) -> int:
        return self._texts(printable(text))

    def _values(self) -> list[list[Any]]:
        """Of the main graph and its subgraphs: the name, the operator, the type and the chains."""
        analysis, rows = self._analysis, []
        named = [(analysis.main.variable(name), "input") for name in analysis.inputs.values]
        for body in {body.graph: body for body in analysis.bodies}.values():
            computed = (step for step in body.steps if not step.node.operator.is_literal)
            named += ((y, s.node.operator.type) for s in computed for y in s.results if y)
        for index, (variable, kind) in enumerate(named):
            name, type_ = self._text(analysis.model.shown(variable.name)), self.type(variable.type)
            chains = self._why(variable) if index < MAX_EXPLAINED else []
            rows.append([name, self._text(kind), type_, chains])
        return rows

    def _why(self, variable: Variable) -> list[int]:
        places = []
        for title, links, notes in why_of(self._analysis, variable).chains:
            texts = ((link.kind, link.label, link.part, link.type) for link in links)
            steps = tuple(self._links(tuple(map(self._text, each))) for each in texts)
            places.append(self._chains((self._text(title), steps, tuple(map(self._text, notes)))))
        return places

    def _lives(self) -> list[list[Any]]:
        """For each node that gives an activation: its name, and the bytes that come and that go."""
        _, born, freed = memory(self._analysis).lives
        return [
            [
                self._text(node.label),
                *([*map(self.formula, n)] for n in (sizes, freed.get(node, ()))),
            ]
            for node, sizes in born.items()
        ]
