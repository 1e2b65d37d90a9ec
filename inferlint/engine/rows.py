"""What a rows rule sees, and how it says which operand's axis becomes which of the result."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from inferlint.dims import Dim, UndecidedError, product
from inferlint.dims.polynomial import divide
from inferlint.engine.registry import R, registrar
from inferlint.ir.graph import Operator
from inferlint.ir.rows import Apart, Astride, How, Mixed, Rows, Shared
from inferlint.ir.values import Shape, Tensor


def rows(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function say where the samples of a batch are in the results of operators.

    It is called as an inference rule is, with a `RowContext`, and gives `Rows` for the first output
    or a list for several. It is not called unless its operands are tensors of known rank.
    """
    return registrar("rows", op_types, since, domain)


class Operand(Tensor):
    """A tensor, with its rows. Its elements are decoded only if they are asked for."""

    __slots__ = ("_tensor", "rows")

    def __init__(self, tensor: Tensor, rows: Rows) -> None:
        self.dtype, self.shape, self.span = tensor.dtype, tensor.shape, None
        self._tensor, self.rows = tensor, rows

    @property
    def elements(self) -> tuple[Any, ...] | None:  # type: ignore[override]
        return self._tensor.elements


class RowContext:
    """`shape` is that of the first result. Axes may count from the end."""

    def __init__(self, operator: Operator, batch: Dim, shape: Shape) -> None:
        self.attributes: Mapping[str, Any] = operator.attributes
        self.op_type, self.opset = operator.type, operator.version or 1
        self.output_count = operator.outputs
        self.batch, self.shape = batch, shape

    def of(self, x: Tensor | None) -> Rows:
        return x.rows if isinstance(x, Operand) else Shared.FIXED

    def is_on(self, x: Tensor, axis: int) -> bool:
        """Whether the samples lie along this axis."""
        found = self.of(x)
        return isinstance(found, Apart) and found.axis == axis % x.rank

    def is_whole(self, x: Tensor, size: Dim) -> bool:
        """Whether so many indices on the axis of the samples are whole rounds of the batch."""
        found = self.of(x)
        return isinstance(found, Apart) and divide(size, self.batch * found.run)[1] == 0

    def ints(self, x: Tensor | None) -> Sequence[int]:
        """The numbers in an operand. If they are not known, neither are the rows."""
        numbers = () if x is None or x.size == 0 else x.elements
        if numbers is None or not all(type(n) is int for n in numbers):
            raise UndecidedError("an operand is not a constant")
        return numbers

    def carried(
        self,
        x: Tensor | None,
        to: Mapping[int, int],
        across: Iterable[int] = (),
        how: How = "across",
    ) -> Rows:
        """Index `i` of each axis in `to` goes into index `i` of that axis of the result alone.

        The operator combines the indices of the axes `across`. Of other axes nothing is known.
        """
        found = self.of(x)
        if x is None or not isinstance(found, Apart):
            return None if isinstance(found, Astride) else found
        if any(self.is_on(x, axis) for axis in across):
            return Mixed(how)
        moved = (new for old, new in to.items() if self.is_on(x, old))
        return next((Apart(new % max(len(self.shape), 1), found.run) for new in moved), None)

    def kept(self, x: Tensor | None, across: Iterable[int] = (), how: How = "across") -> Rows:
        """Each axis stays where it is."""
        return self.carried(x, {axis: axis for axis in range(x.rank if x else 0)}, across, how)

    def aligned(self, x: Tensor | None) -> Rows:
        """Each axis stays as far from the last, as in broadcasting."""
        if x is None or x.shape == self.shape:
            return self.of(x)
        return self.carried(x, {axis: axis for axis in range(-x.rank, 0)})

    def aside(self, *operands: Tensor | None) -> Rows:
        """Of weights and parameters, any element of which may go into any of the result."""
        return self.joined(*(self.carried(x, {}) for x in operands))

    def reshaped(self, x: Tensor) -> Rows:
        """The elements stay in their order."""
        found = self.of(x)
        if not isinstance(found, Apart | Astride):
            return found
        run = found.run * product(x.shape[found.axis + 1 :] if isinstance(found, Apart) else ())
        for axis, size in enumerate(self.shape):
            after = product(self.shape[axis + 1 :])
            within, rest = (0, 1) if after == 0 else divide(run, after)
            if rest == 0 and within != 0 and divide(size, self.batch * within)[1] == 0:
                return Apart(axis, within)
        return Astride(run)

    def joined(self, *parts: Rows) -> Rows:
        """Of a result whose elements each depend on one place in each of these."""
        if mixed := [part for part in parts if isinstance(part, Mixed)]:
            return next((part for part in mixed if part.how != "coupled"), mixed[0])
        places = list(dict.fromkeys(part for part in parts if not isinstance(part, Shared)))
        if not places:
            return max((p for p in parts if isinstance(p, Shared)), default=Shared.FIXED)
        apart = [place for place in places if isinstance(place, Apart)]
        if len(apart) > 1:
            return Mixed("crossed" if apart[0].axis == apart[1].axis else "paired")
        return places[0] if len(places) == 1 else None
