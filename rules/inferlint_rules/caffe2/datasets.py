"""Datasets: one tensor for each field, where a field `x:lengths` cuts up the other `x:` fields."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import reduce

from inferlint.rules import Context, Dim, Opaque, Tensor, Value, equal, minimum
from inferlint_rules.caffe2._arguments import require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import rows_of
from inferlint_rules.caffe2._ragged import counted, known, with_rows
from inferlint_rules.families.layout import concatenated

Parents = tuple[int | None, ...]
"""For each field, the lengths field that cuts it up; None for a field with one row a record."""


class Cursor(Opaque):
    """A place in a dataset."""

    __slots__ = ("levels", "parents")

    def __init__(self, parents: Parents, levels: int) -> None:
        super().__init__("cursor")
        self.parents, self.levels = parents, levels

    @property
    def key(self) -> Hashable:
        return Cursor, self.parents, self.levels


class Records(Opaque):
    """The fields of a dataset, packed record by record."""

    __slots__ = ("columns",)

    def __init__(self, columns: Sequence[Tensor]) -> None:
        super().__init__("packed records")
        self.columns = tuple(columns)

    @property
    def key(self) -> Hashable:
        return Records, *(column.key for column in self.columns)


@rule("CreateTreeCursor")
def create_cursor(c: Context, *, fields: Sequence[str] = ()) -> Cursor:
    paths = [field.split(":") for field in fields]
    lengths = {index: path[:-1] for index, path in enumerate(paths) if path[-1] == "lengths"}
    parents = []
    for index, path in enumerate(paths):
        around = [i for i, start in lengths.items() if i != index and path[: len(start)] == start]
        parent = max(around, key=lambda i: len(lengths[i]), default=None)
        if parent is not None:
            c.require_attribute(parent < index, f"{fields[parent]!r} before {fields[index]!r}")
        parents.append(parent)
    return Cursor(tuple(parents), len(lengths) + 1)


@rule("CheckDatasetConsistency")
def check_dataset(c: Context, *columns: Tensor, fields: Sequence[str] = ()) -> tuple[()]:
    cursor = create_cursor(c, fields=fields)
    _records(c, cursor, columns)
    rows: dict[int | None, Dim] = {}
    for name, parent, column in zip(fields, cursor.parents, columns, strict=True):
        expected = rows.setdefault(parent, column.shape[0])
        c.require_equal(column.shape[0], expected, f"the row count of {name!r}")
    return ()


@rule("TrimDataset")
def trim_dataset(
    c: Context, *columns: Tensor, fields: Sequence[str] = (), multiple_of: int = 1
) -> Sequence[Tensor]:
    c.require_attribute(multiple_of >= 1, f"a multiple_of above 0, not {multiple_of}")
    cursor = create_cursor(c, fields=fields)
    records = _records(c, cursor, columns)
    if c.decide(equal(records % multiple_of, 0)):
        return columns
    return _first_records(c, cursor, columns, records - records % multiple_of)


@rule("ReadNextBatch")
def read_next_batch(
    c: Context, handle: Value, *columns: Tensor, batch_size: int = 1
) -> list[Tensor]:
    cursor = _cursor(c, handle)
    most = minimum(_records(c, cursor, columns), max(batch_size, 0))
    return _some_records(c, cursor, columns, most)


@rule("ReadRandomBatch")
def read_random_batch(
    c: Context, handle: Value, order: Tensor, offsets: Tensor, *columns: Tensor, batch_size: int = 1
) -> list[Tensor]:
    cursor = _cursor(c, handle)
    c.require_dtype(order, "int64", "idx")
    c.require_dtype(offsets, "int64", "offsetsmat")
    _records(c, cursor, columns)
    return _some_records(c, cursor, columns, max(batch_size, 0))


@rule("PackRecords")
def pack_records(c: Context, *columns: Tensor, fields: Sequence[str] = ()) -> Records:
    _records(c, create_cursor(c, fields=fields), columns)
    return Records(columns)


@rule("UnPackRecords")
def unpack_records(
    c: Context, packed: Value, *models: Tensor, fields: Sequence[str] = ()
) -> list[Tensor]:
    columns = packed.columns if isinstance(packed, Records) else models
    if not columns:
        c.give_up("the types of the packed fields are not known")
    cursor = create_cursor(c, fields=fields)
    _records(c, cursor, columns)
    return _some_records(c, cursor, columns, None)


@rule("ComputeOffset")
def compute_offset(c: Context, handle: Value, *columns: Tensor) -> Tensor:
    cursor = _cursor(c, handle)
    return Tensor("int64", (_records(c, cursor, columns) + 1, cursor.levels))


@rule("SortAndShuffle")
def sort_and_shuffle(c: Context, handle: Value, *columns: Tensor) -> Tensor:
    return Tensor("int64", (_records(c, _cursor(c, handle), columns),))


@rule("GetCursorOffset")
def cursor_offset(c: Context, handle: Value) -> Tensor:
    """A cursor that has not moved yet has no offsets."""
    return Tensor("int32", (c.data_dependent(most=_cursor(c, handle).levels),))


def _cursor(c: Context, handle: Value) -> Cursor:
    if not isinstance(handle, Cursor):
        c.fail(f"a cursor as its first input, but it is {handle}", code="dtype-mismatch")
    return handle


def _records(c: Context, cursor: Cursor, columns: Sequence[Tensor]) -> Dim:
    count = len(cursor.parents)
    need = f"an input for each of {count} fields, but has {len(columns)}"
    c.require_attribute(0 < count == len(columns), need)
    for parent in set(cursor.parents):
        c.require_dtype(None if parent is None else columns[parent], "int32", "a lengths field")
    rows = [rows_of(c, column, "each field") for column in columns]
    return reduce(minimum, (n for n, up in zip(rows, cursor.parents, strict=True) if up is None))


def _first_records(
    c: Context, cursor: Cursor, columns: Sequence[Tensor], records: Dim
) -> list[Tensor]:
    rows: dict[int | None, Dim] = {None: records}
    for parent in cursor.parents:
        if parent is not None and parent not in rows:
            lengths, taken = known(columns[parent]), rows[cursor.parents[parent]]
            exact = sum(lengths[:taken]) if lengths is not None and isinstance(taken, int) else None
            rows[parent] = counted(c, exact)
    return _cut(c, cursor, columns, rows)


def _some_records(
    c: Context, cursor: Cursor, columns: Sequence[Tensor], most: Dim | None
) -> list[Tensor]:
    parents = dict.fromkeys(cursor.parents)
    rows = {parent: c.data_dependent(most=most if parent is None else None) for parent in parents}
    return _cut(c, cursor, columns, rows)


def _cut(
    c: Context, cursor: Cursor, columns: Sequence[Tensor], rows: dict[int | None, Dim]
) -> list[Tensor]:
    require_outputs(c, len(columns))
    return [with_rows(x, rows[parent]) for x, parent in zip(columns, cursor.parents, strict=True)]


@rule("Append")
def append(c: Context, a: Tensor, b: Tensor) -> Tensor:
    """An A without rows takes on the type of B."""
    rows = rows_of(c, a, "A") + rows_of(c, b, "B")
    if (a.dtype, a.shape[1:]) == (b.dtype, b.shape[1:]) or c.case(equal(a.shape[0], 0)):
        return with_rows(b, rows)
    c.require_dtype(b, a.dtype, "B")
    return concatenated(c, (a, b), 0)


@rule("AtomicAppend")
def atomic_append(c: Context, mutex: Value, *inputs: Tensor) -> list[Tensor]:
    count = c.output_count
    c.require_attribute(len(inputs) == 2 * count, "a mutex, and two inputs for each output")
    return [append(c, a, b) for a, b in zip(inputs[:count], inputs[count:], strict=True)]


@rule("LastNWindowCollector", "ReservoirSampling")
def collect_rows(
    c: Context, kept: Tensor, place: Tensor, data: Tensor, *others: Value, num_to_collect: int
) -> list[Value]:
    """A buffer of at most `num_to_collect` rows of `data`. The other state keeps its type."""
    c.require_attribute(num_to_collect >= 1, f"num_to_collect above 0, not {num_to_collect}")
    c.require_min_rank(data, 1, "DATA")
    rows = with_rows(data, c.data_dependent(most=num_to_collect))
    if c.op_type == "LastNWindowCollector":
        return [rows, place.blank(), *(x.blank() for x in others[1:] if isinstance(x, Tensor))]
    return [rows, place.blank(), Opaque("map(int64, int32)"), Tensor("int64", rows.shape[:1])]
