"""Sharding rows by their keys, and picking, dropping or merging rows by their values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from inferlint.rules import Context, Dim, Tensor, minimum, total
from inferlint_rules.caffe2._arguments import in_groups, require_outputs
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import (
    INDICES,
    NUMBERS,
    common_dtype,
    expect,
    expect_equal,
    length_of,
    require_floats,
    require_types,
    rows_of,
)
from inferlint_rules.caffe2._ragged import (
    counted,
    known,
    require_cover,
    require_rows,
    sum_of,
    with_rows,
)


@rule("Partition")
def partition(c: Context, *inputs: Tensor) -> list[Tensor]:
    return [x for shard in _shards(c, inputs, _shard_count(c, inputs)) for x in shard]


@rule("LengthsPartition")
def lengths_partition(c: Context, lengths: Tensor, keys: Tensor, *values: Tensor) -> list[Tensor]:
    count = _shard_count(c, (lengths, keys, *values))
    rows = length_of(c, keys, "the keys", INDICES)
    if count == 1:
        return [lengths, keys, *values]
    c.require_dtype(lengths, "int32", "the lengths")
    require_cover(c, lengths, rows, "the keys")
    shards = _shards(c, (keys, *values), count)
    return [x for shard in shards for x in (lengths.with_shape((lengths.size,)), *shard)]


def _shard_count(c: Context, inputs: Sequence[Tensor]) -> int:
    whole = bool(inputs) and c.output_count > 0 and c.output_count % len(inputs) == 0
    c.require_attribute(whole, f"{len(inputs)} outputs for each shard, but has {c.output_count}")
    return c.output_count // len(inputs)


def _shards(c: Context, inputs: Sequence[Tensor], count: int) -> list[list[Tensor]]:
    """Each input cut into shards by the first, whose shape begins that of every other."""
    keys = inputs[0]
    c.require_dtype(keys, INDICES, "the keys")
    for x in inputs[1:]:
        c.require_min_rank(x, keys.rank, "each input")
        for size, needed in zip(x.shape, keys.shape, strict=False):
            need = f"inputs that begin with the shape of the keys, {keys}, unlike {x}"
            c.require(size >= needed, need, sizes=(size, needed))
            expect(c, size <= needed, need)
    return [
        [x.with_shape((rows, *x.shape[keys.rank :])) for x in inputs]
        for rows in _shard_sizes(c, keys, count)
    ]


def _shard_sizes(c: Context, keys: Tensor, count: int) -> list[Dim]:
    given = known(keys)
    if given is None:
        return [keys.size] if count == 1 else [counted(c, None, keys.size) for _ in range(count)]
    sizes = Counter(key % count for key in given)
    return [sizes[shard] for shard in range(count)]


@rule("KeySplit")
def key_split(c: Context, keys: Tensor, *, categorical_limit: int) -> list[Tensor]:
    require_outputs(c, categorical_limit)
    c.require_dtype(keys, "int64", "its input")
    require_rows(c, keys, categorical_limit)
    return [Tensor("int32", (size,)) for size in _shard_sizes(c, keys, categorical_limit)]


@rule("GatherByKey")
def gather_by_key(c: Context, keys: Tensor, *shards: Tensor) -> Tensor:
    count = length_of(c, keys, "keys", INDICES)
    common_dtype(c, (shards[0].dtype,), shards, "each shard")
    rows = total(rows_of(c, shard, "each shard") for shard in shards)
    for index, shard in enumerate(shards):
        expect_equal(c, shard.rank, shards[0].rank, f"the rank of shard {index}")
        leading = shard.with_shape(shard.shape[: shards[0].rank])
        c.require_shape(leading, (None, *shards[0].shape[1:]), f"shard {index}")
    return with_rows(shards[0], c.require_equal(rows, count, "the row count of all the shards"))


@rule("Unique")
def unique(c: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    count = length_of(c, x, "indices", INDICES)
    repeats = _repeats(x)
    distinct = c.data_dependent(minimum(count, 1), count) if repeats is None else count - repeats
    return x.with_shape((distinct,)), x.with_dtype("int32")


@rule("FindDuplicateElements")
def find_duplicates(c: Context, data: Tensor) -> Tensor:
    count = length_of(c, data, "data", (*NUMBERS, "string"))
    return Tensor("int64", (counted(c, _repeats(data), count),))


@rule("RemoveDataBlocks")
def remove_blocks(c: Context, data: Tensor, indices: Tensor) -> Tensor:
    if rows_of(c, indices, "indices") == 0:
        return data
    count, rows = length_of(c, indices, "indices", INDICES), rows_of(c, data, "data")
    require_rows(c, indices, rows)
    repeats = _repeats(indices)
    return with_rows(data, counted(c, None if repeats is None else rows - count + repeats, rows))


def _repeats(x: Tensor) -> int | None:
    """How many elements equal an earlier one, if that is known."""
    if x.size in (0, 1):
        return 0
    if x.elements is None or not all(isinstance(e, int | float | str) for e in x.elements):
        return None
    return len(x.elements) - len(set(x.elements))


@rule("Find")
def find(c: Context, index: Tensor, query: Tensor) -> Tensor:
    require_types(c, INDICES, index=index, query=query)
    return query.blank()


@rule("MergeIdLists")
def merge_id_lists(c: Context, *inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Each example gets the union of its ids in all the lists."""
    lists = in_groups(c, inputs, 2)
    dtype = common_dtype(c, INDICES, inputs[1::2], "the values")
    batch = length_of(c, inputs[0], "the lengths")
    for lengths, values in lists:
        c.require_equal(length_of(c, lengths, "the lengths"), batch, "the length of all lengths")
        c.require_rank(values, 1, "the values")
    merged: set[tuple[int, int]] | None = set()
    for lengths, values in lists:
        sizes, ids = known(lengths), known(values)
        expect_equal(c, values.size, sum_of(c, lengths) or values.size, "the number of values")
        if merged is None or sizes is None or ids is None or sum(sizes) > len(ids):
            merged = None
        else:
            spans = enumerate(pairwise(accumulate(sizes, initial=0)))
            merged |= {(example, i) for example, (start, end) in spans for i in ids[start:end]}
    most = total(values.size for _, values in lists)
    count = counted(c, None if merged is None else len(merged), most)
    return inputs[0].blank(), Tensor(dtype, (count,))


@rule("DenseVectorToIdList")
def dense_to_id_list(c: Context, values: Tensor) -> tuple[Tensor, Tensor]:
    require_floats(c, values=values)
    batch, _ = c.require_shape(values, (None, None), "values")
    given = c.numbers(values)
    constant = given is not None and all(isinstance(value, int | float) for value in given)
    count = sum(value != 0 for value in given or ()) if constant else None
    return Tensor("int32", (batch,)), Tensor("int32", (counted(c, count, values.size),))


@rule("StumpFuncIndex")
def stump_indices(c: Context, x: Tensor, *, threshold: float = 0.0) -> tuple[Tensor, Tensor]:
    require_floats(c, X=x)
    given = x.elements if x.elements and all(type(e) is float for e in x.elements) else None
    low = counted(c, None if given is None else sum(e <= threshold for e in given), x.size)
    return Tensor("int64", (low,)), Tensor("int64", (x.size - low,))


@rule("SparseDropoutWithReplacement", "SparseItemwiseDropoutWithReplacement")
def sparse_dropout(c: Context, ids: Tensor, lengths: Tensor, *, ratio: float = 0.0) -> list[Tensor]:
    """One id replaces each dropped id or, if not itemwise, each dropped list."""
    c.require_attribute(0 <= ratio <= 1, f"a ratio from 0 to 1, not {ratio}")
    count, batch = length_of(c, ids, "X", "int64"), length_of(c, lengths, "Lengths")
    require_cover(c, lengths, count, "X")
    if "Itemwise" in c.op_type or ratio == 0:
        return [ids.blank(), lengths.blank()]
    kept = batch if ratio == 1 else c.data_dependent(most=count + batch)
    return [ids.with_shape((kept,)), lengths.blank()]
