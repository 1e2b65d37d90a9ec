"""Blobs that are not tensors: maps, indexes, tensor vectors, queues, readers and other handles."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Opaque, Tensor, Value
from inferlint_rules.caffe2._arguments import require_outputs
from inferlint_rules.caffe2._dialect import data_type, rule
from inferlint_rules.caffe2._operands import INDICES

_INDEX_KEYS = {"IntIndexCreate": "int32", "LongIndexCreate": "int64", "StringIndexCreate": "string"}
_HANDLES = {
    "CloneCommonWorld": "common world",
    "CreateAtomicBool": "atomic bool",
    "CreateBlobsQueue": "queue",
    "CreateBlobsQueueDB": "reader",
    "CreateCommonWorld": "common world",
    "CreateCounter": "counter",
    "CreateDB": "reader",
    "CreateMutex": "mutex",
    "CreateRebatchingQueue": "rebatching queue",
    "CreateScope": "scope",
    "CreateTensorVector": "tensor vector",
    "FeedBlob": "text",
    "FileStoreHandlerCreate": "store",
    "Int8GenQuantParams": "quantization parameters",
    "StatRegistryCreate": "stat registry",
    "TimerBegin": "timer",
}
"""The operators that make a blob of which only the kind is known."""


class Container(Opaque):
    """A blob of some kind whose contents have known dtypes, as in `map(int64, int32)`."""

    __slots__ = ("dtypes", "kind")

    def __init__(self, kind: str, *dtypes: str) -> None:
        super().__init__(f"{kind}({', '.join(dtypes)})")
        self.kind, self.dtypes = kind, dtypes


def _contents(c: Context, handle: Value, kind: str) -> tuple[str, ...]:
    if not isinstance(handle, Container) or handle.kind != kind:
        c.fail(f"its first input to be a blob of kind {kind}, not {handle}", code="dtype-mismatch")
    return handle.dtypes


def _columns(c: Context, dtypes: Sequence[str], most: int | None = None) -> list[Tensor]:
    size = c.data_dependent(most=most)
    return [Tensor(dtype, (size,)) for dtype in dtypes]


@rule("CreateMap")
def create_map(c: Context, *, key_dtype: int = 2, value_dtype: int = 2) -> Container:
    dtypes = [
        c.require_choice(data_type(c, n), INDICES, "a dtype") for n in (key_dtype, value_dtype)
    ]
    return Container("map", *dtypes)


@rule("KeyValueToMap")
def to_map(c: Context, keys: Tensor, values: Tensor) -> Container:
    c.require_dtype(keys, INDICES, "the keys")
    c.require_dtype(values, INDICES, "the values")
    c.require_equal(values.size, keys.size, "the number of values")
    return Container("map", keys.dtype, values.dtype)


@rule("MapToKeyValue")
def from_map(c: Context, handle: Value) -> list[Tensor]:
    return _columns(c, _contents(c, handle, "map"))


@rule(*_INDEX_KEYS)
def create_index(c: Context) -> Container:
    return Container("index", _INDEX_KEYS[c.op_type])


@rule("IndexGet")
def index_get(c: Context, handle: Value, keys: Tensor) -> Tensor:
    c.require_dtype(keys, _contents(c, handle, "index"), "keys")
    return keys.with_dtype("int64")


@rule("IndexLoad", "IndexFreeze")
def index_update(c: Context, handle: Value, items: Tensor | None = None) -> Value:
    c.require_dtype(items, _contents(c, handle, "index"), "items")
    return handle


@rule("IndexSize")
def index_size(c: Context, handle: Value) -> Tensor:
    _contents(c, handle, "index")
    return Tensor("int64", (), (c.data_dependent(least=1),))


@rule("IndexStore")
def index_store(c: Context, handle: Value) -> list[Tensor]:
    return _columns(c, _contents(c, handle, "index"))


@rule("CreateTextFileReader")
def create_text_reader(c: Context, *, field_types: Sequence[int]) -> Container:
    return Container("text reader", *(data_type(c, number) for number in field_types))


@rule("TextFileReaderRead")
def read_text(c: Context, handle: Value, *, batch_size: int = 1) -> list[Tensor]:
    dtypes = _contents(c, handle, "text reader")
    require_outputs(c, len(dtypes))
    return _columns(c, dtypes, batch_size)


@rule(*_HANDLES)
def create_handle(c: Context) -> Opaque:
    return Opaque(_HANDLES[c.op_type])


@rule("CollectTensor")
def collect_tensors(c: Context, *inputs: Value) -> Sequence[Value]:
    c.require_attribute(len(inputs) == 2 * c.output_count, "two inputs for each output")
    return inputs[: c.output_count]


@rule("TensorVectorSize")
def tensor_vector_size(c: Context) -> Tensor:
    return Tensor("int32", ())


@rule("EnqueueBlobs", "SafeEnqueueBlobs")
def enqueue(c: Context, queue: Value, *blobs: Value) -> list[Value]:
    """Each blob is swapped for whatever its place in the queue held before."""
    require_outputs(c, len(blobs) + c.op_type.startswith("Safe"))
    return [*(Opaque("spent blob") for _ in blobs), Tensor("bool", ())]


@rule(
    "ConcatTensorVector",
    "DequeueBlobs",
    "DequeueRebatchingQueue",
    "Load",
    "ReceiveTensor",
    "SafeDequeueBlobs",
    "StoreGet",
    "TensorProtosDBInput",
    "WeightedSampleDequeueBlobs",
)
def read_stored(c: Context) -> Value:
    c.give_up("it gives whatever was stored for it to read")
