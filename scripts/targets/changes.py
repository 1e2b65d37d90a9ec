"""Small changes to a probe. Each can be made to another probe too, and may leave it invalid."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from inferlint.ir.dtypes import ONNX_NUMBERS
from inferlint.signatures import history, newest_opset, parameter_at
from scripts.targets.probes import FOLDERS, SYMBOLS, Input, Probe, Supply

Change = Callable[[Probe], Probe]

DTYPE_ATTRIBUTES = ("to", "dtype", "output_dtype", "output_datatype")
COMMON_DTYPES = ("float32", "float16", "float64", "int32", "int64", "uint8", "int8", "bool")
SUPPLIES: Sequence[Supply] = ("stored", "stored", "stored", "fed", "fed", *FOLDERS, *SYMBOLS)
_PER_AXIS = {"kernel_shape": 1, "strides": 1, "dilations": 1, "output_padding": 0, "pads": 0}
_WORDS = {
    "approximate": "none tanh",
    "auto_pad": "NOTSET SAME_UPPER SAME_LOWER VALID",
    "coordinate_transformation_mode": """half_pixel half_pixel_symmetric pytorch_half_pixel
        align_corners asymmetric tf_crop_and_resize tf_half_pixel_for_nn output_half_pixel""",
    "direction": "forward reverse bidirectional LEFT RIGHT",
    "keep_aspect_ratio_policy": "stretch not_larger not_smaller",
    "mode": """constant reflect edge wrap nearest linear cubic bilinear bicubic DCR CRD avg max
        circular""",
    "nearest_mode": "round_prefer_floor round_prefer_ceil floor ceil",
    "padding_mode": "zeros border reflection",
    "reduction": "none add mul max min sum mean",
    "round_mode": "up down nearest",
}
_EQUATIONS = """ij->ji ii->i ii ij-> ij->i ij,jk ij,jk->ik ij,ij->ij i,i i,j->ij bij,bjk->bik
    ...ij,...jk->...ik ...ii->...i ...ij->...ji ij,jk,kl->il bhid,bhjd->bhij"""


def random_change(probe: Probe, kin: Sequence[Probe], rng: Random) -> Change:
    """`kin` has other probes of the operator, whose parts may be borrowed."""
    kinds = [_of_opset, _of_supply, _of_supply, _of_dtype, _of_sizes, _of_rank, _of_rank]
    kinds += [_of_one_shape, _of_elements, _of_arity, _of_setting]
    kinds += [_of_attribute] * min(len(probe.signature.attributes), 8)
    while (change := rng.choice(kinds)(probe, rng.choice(kin), rng)) is None:
        pass
    return change


def each_change(probe: Probe, rng: Random) -> Iterator[Change]:
    """One thing at a time."""
    yield from dtype_changes(probe)
    for signature in history(probe.domain, probe.op_type):
        yield partial(at_opset, opset=signature.since)
    for index, supply in product(range(len(probe.inputs)), ("stored", "fed", "copied", "dynamic")):
        yield partial(with_supply, places=[index], supply=supply)
    for step, is_last in product((-2, -1, 1, 2, 3), (False, True)):
        yield partial(with_rank, step=step, is_last=is_last)
    for name in probe.signature.attributes:
        for value in _values(probe, name, rng):
            yield partial(Probe.with_attribute, name=name, value=value)
    least, most = probe.signature.output_count
    for count in range(least, min(most, least + 4) + 1):
        yield partial(with_fields, outputs=count)


def borrowing(other: Probe, rng: Random) -> Change:
    """Some of what makes another probe."""
    parts: list[Change] = [partial(at_opset, opset=other.opset)]
    parts.append(partial(with_fields, outputs=other.outputs))
    for name in other.signature.attributes:
        parts.append(partial(Probe.with_attribute, name=name, value=other.attributes.get(name)))
    for index, given in enumerate((*other.inputs, None)):
        parts.append(partial(Probe.with_input, index=index, given=given))
        if given and (parameter := parameter_at(other.signature.inputs, index)):
            parts.append(partial(with_supply, places=[index], supply=given.supply))
            parts.append(partial(with_dtype, variable=parameter.type, dtype=given.dtype))
    share = rng.choice([0.2, 0.4, 0.7])
    wholes = rng.random() < 0.3
    chosen = [
        it for it in parts if rng.random() < share and (wholes or it.func is not Probe.with_input)
    ]
    return partial(in_turn, changes=chosen)


def in_turn(probe: Probe, changes: Sequence[Change]) -> Probe:
    for change in changes:
        probe = change(probe) if probe.signature else probe
    return probe


def dtype_changes(probe: Probe) -> Iterator[Change]:
    """To each dtype that the signature allows, for each type variable."""
    signature = probe.signature
    used = (parameter_at(signature.inputs, i) for i, it in enumerate(probe.inputs) if it)
    for variable in dict.fromkeys(parameter.type for parameter in used if parameter):
        names = {name.rpartition("(")[2].rstrip(")") for name in signature.types[variable]}
        for dtype in sorted(names & {*ONNX_NUMBERS}):
            yield partial(with_dtype, variable=variable, dtype=dtype)
    for name, attribute in signature.attributes.items():
        for dtype, number in ONNX_NUMBERS.items():
            if name in DTYPE_ATTRIBUTES and attribute.kind == "INT":
                yield partial(Probe.with_attribute, name=name, value=number)
            elif attribute.kind == "TENSOR" and name in probe.attributes:
                yield partial(with_tensor_dtype, name=name, dtype=dtype)


def _of_dtype(probe: Probe, _other: Probe, rng: Random) -> Change | None:
    changes = list(dtype_changes(probe))
    common = [it for it in changes if it.keywords.get("dtype") in COMMON_DTYPES]
    return rng.choice(common if common and rng.random() < 0.8 else changes or [None])


def with_dtype(probe: Probe, variable: str, dtype: str) -> Probe:
    for index, given in enumerate(probe.inputs):
        parameter = parameter_at(probe.signature.inputs, index)
        if given and parameter and parameter.type == variable:
            probe = probe.with_input(index, given._replace(array=_as(given.array, dtype)))
    return probe


def with_tensor_dtype(probe: Probe, name: str, dtype: str) -> Probe:
    tensor = probe.attributes.get(name)
    if not isinstance(tensor, onnx.TensorProto):
        return probe
    array = _as(numpy_helper.to_array(tensor), dtype)
    return probe.with_attribute(name, numpy_helper.from_array(array))


def _as(array: np.ndarray, dtype: str) -> np.ndarray:
    if dtype == "string":
        return np.full(array.shape, "a", object)
    numbers = np.ones(array.shape) if array.dtype == object else array.real
    with np.errstate(all="ignore"):
        numbers = np.nan_to_num(numbers.astype("float64")).clip(-(2**31), 2**31 - 1)
        numbers = numbers if "float" in dtype else np.ceil(numbers).astype("int64")
        return np.asarray(numbers).astype(helper.tensor_dtype_to_np_dtype(ONNX_NUMBERS[dtype]))


def _of_opset(probe: Probe, _other: Probe, rng: Random) -> Change | None:
    starts = [it.since for it in history(probe.domain, probe.op_type)]
    last = newest_opset(probe.domain) or starts[-1]
    opset = rng.choice([*starts, *(rng.randint(starts[0], max(last, starts[0])) for _ in starts)])
    return partial(at_opset, opset=opset)


def at_opset(probe: Probe, opset: int) -> Probe:
    """Attributes become inputs, or inputs attributes, where that version has them so."""
    old, moved = probe.signature, probe._replace(opset=opset)
    if (new := moved.signature) is None:
        return moved
    for index, parameter in enumerate(new.inputs):
        if (value := probe.attributes.get(parameter.name)) is not None:
            array = np.array(value)
            array = array.astype("float32") if array.dtype == float else array
            moved = moved.with_input(index, Input(array, "stored"))
    for index, (parameter, given) in enumerate(zip(old.inputs, probe.inputs, strict=False)):
        is_plain = given and given.array.dtype.kind in "if" and given.array.ndim <= 1
        if is_plain and parameter.name in new.attributes:
            moved = moved.with_input(index, None)
            moved = moved.with_attribute(parameter.name, given.array.tolist())
    return moved._replace(
        attributes={k: v for k, v in moved.attributes.items() if k in new.attributes}
    )


def with_fields(probe: Probe, **fields: Any) -> Probe:
    return probe._replace(**fields)


def _of_setting(probe: Probe, _other: Probe, _rng: Random) -> Change | None:
    return partial(with_fields, is_inner=not probe.is_inner)


def _of_supply(probe: Probe, _other: Probe, rng: Random) -> Change | None:
    places = range(len(probe.inputs))
    if not places:
        return None
    chosen = rng.choice([[rng.choice(places)], [rng.choice(places)], places[1:] or places])
    return partial(with_supply, places=chosen, supply=rng.choice(SUPPLIES))


def with_supply(probe: Probe, places: Sequence[int], supply: Supply) -> Probe:
    for index, given in enumerate(probe.inputs):
        if given and index in places:
            is_plain = given.dtype in ("float32", "int32", "int64")
            own = "stored" if supply in FOLDERS and not is_plain else supply
            probe = probe.with_input(index, given._replace(supply=own))
    return probe


def _of_sizes(probe: Probe, _other: Probe, rng: Random) -> Change | None:
    sizes = sorted({size for it in probe.inputs if it for size in it.array.shape})
    if not sizes:
        return None
    return partial(with_size, old=rng.choice(sizes), new=rng.choice([1, 2, 3, 4, 5, 8, 16]))


def with_size(probe: Probe, old: int, new: int) -> Probe:
    for index, given in enumerate(probe.inputs):
        if given and not given.is_list:
            probe = with_shape(probe, index, [new if n == old else n for n in given.array.shape])
    return probe


def with_shape(probe: Probe, index: int, shape: Sequence[int]) -> Probe:
    given = probe.inputs[index] if index < len(probe.inputs) else None
    if given is None or np.prod(shape) > 2**16:
        return probe
    array = given.array if given.array.size else _as(np.ones(1), given.dtype)
    return probe.with_input(index, given._replace(array=np.resize(array, shape)))


def _of_one_shape(probe: Probe, _other: Probe, rng: Random) -> Change | None:
    index = rng.randrange(len(probe.inputs) or 1)
    if not probe.inputs or not (given := probe.inputs[index]):
        return None
    shape = list(given.array.shape)
    axis = rng.randrange(len(shape) or 1)
    resized = [*shape[:axis], rng.choice([0, *[1, 1, 2, 4, 7] * 3]), *shape[axis + 1 :]]
    first = probe.inputs[0].array.shape if probe.inputs[0] else ()
    shapes = [[], [1], shape[1:], [1, *shape], resized, resized, resized, first]
    return partial(with_shape, index=index, shape=rng.choice(shapes))


def _of_rank(_probe: Probe, _other: Probe, rng: Random) -> Change | None:
    return partial(with_rank, step=rng.choice([-2, -1, -1, 1, 1, 2, 3]), is_last=rng.random() < 0.5)


def with_rank(probe: Probe, step: int, is_last: bool) -> Probe:
    """Add or drop axes of the inputs that have most, and with them the items of lists of axes."""
    rank = max((it.array.ndim for it in probe.inputs if it), default=0)

    def changed(items: Sequence[Any], new: Any) -> list[Any]:
        if is_last:
            return [*items, *[new] * step] if step > 0 else list(items[:step])
        return [*[new] * step, *items] if step > 0 else list(items[-step:])

    def in_halves(items: Sequence[Any]) -> list[Any]:
        return changed(items[: len(items) // 2], 0) + changed(items[len(items) // 2 :], 0)

    for index, given in enumerate(probe.inputs):
        is_stored = given and given.supply == "stored" and given.dtype != "string"
        if given and given.array.ndim == rank:
            probe = with_shape(probe, index, changed(given.array.shape, 2))
        elif is_stored and given.array.shape in ((rank,), (2 * rank,)):
            items = given.array.tolist()
            items = changed(items, 1) if len(items) == rank else in_halves(items)
            probe = probe.with_input(
                index, given._replace(array=np.array(items, given.array.dtype))
            )
    for name, value in probe.attributes.items():
        if name in _PER_AXIS:
            probe = probe.with_attribute(
                name, in_halves(value) if name == "pads" else changed(value, 1)
            )
        elif name == "perm":
            probe = probe.with_attribute(name, [*range(rank + step)][::-1])
    return probe


def _of_elements(probe: Probe, _other: Probe, rng: Random) -> Change | None:
    small = [i for i, it in enumerate(probe.inputs) if it and 0 < it.array.size <= 12]
    if not small:
        return None
    index = rng.choice(small)
    kind = probe.inputs[index].array.dtype.kind
    values = {"f": [0, 0.5, 1, 1, 2, 3, 1.5], "i": [-2, -1, 0, 1, 2, 3, 4]}.get(kind, [0, 1])
    return partial(with_element, index=index, place=rng.randrange(12), value=rng.choice(values))


def with_element(probe: Probe, index: int, place: int, value: float) -> Probe:
    given = probe.inputs[index] if index < len(probe.inputs) else None
    if given is None or not given.array.size or given.dtype == "string":
        return probe
    array = given.array.copy()
    array.flat[place % array.size] = _as(np.array(value), given.dtype)
    return probe.with_input(index, given._replace(array=array))


def _of_arity(probe: Probe, other: Probe, rng: Random) -> Change | None:
    signature = probe.signature
    least, most = signature.output_count
    if least < most and rng.random() < 0.4:
        return partial(with_fields, outputs=rng.randint(least, min(most, least + 4)))
    index = rng.randrange(min(signature.input_count[1], len(signature.inputs) + 3) or 1)
    choices = [None, *other.inputs[index : index + 1] * 2, *probe.inputs[-1:]]
    return partial(Probe.with_input, index=index, given=rng.choice(choices))


def _of_attribute(probe: Probe, other: Probe, rng: Random) -> Change | None:
    name = rng.choice(sorted(probe.signature.attributes))
    values = _values(probe, name, rng) if rng.random() < 0.8 else []
    value = rng.choice(values or [None, other.attributes.get(name)])
    return partial(Probe.with_attribute, name=name, value=value)


def _values(probe: Probe, name: str, rng: Random) -> list[Any]:
    kind, _, default = probe.signature.attributes[name]
    own = probe.attributes.get(name, default)
    rank = probe.inputs[0].array.ndim if probe.inputs and probe.inputs[0] else 2
    if kind == "INT" and "axis" in name:
        return [*range(-rank, rank + 1)]
    if kind == "INT" and name in DTYPE_ATTRIBUTES:
        return [ONNX_NUMBERS[dtype] for dtype in COMMON_DTYPES]
    if kind == "INT":
        is_flag = own in (0, 1) and name not in ("group", "p")
        return [1 - own] if is_flag else [0, 1, 2, 3, 4, 2 * (own or 4)]
    if kind == "FLOAT":
        return [0.0, 0.5, 1.0, 2.0, default]
    if name == "equation":
        return _EQUATIONS.split()
    if kind == "STRING":
        return _words(probe, name)
    if name in ("perm", "axes"):
        axes = rng.sample(range(rank), rank if name == "perm" else rng.randint(min(rank, 1), rank))
        return [axes] if name == "perm" else [axes, sorted(axes), [it - rank for it in axes]]
    if name in _PER_AXIS and not own:
        own = [_PER_AXIS[name]] * (rank - 2) * (2 if name == "pads" else 1)
    if kind == "INTS" and own:
        place, number = rng.randrange(len(own)), rng.choice([0, 1, 1, 2, 2, 3, -1])
        return [[number] * len(own), [*own[:place], number, *own[place + 1 :]]]
    return []


def _words(probe: Probe, name: str) -> list[str]:
    """Those that the standard's text has for an attribute."""
    if not onnx.defs.has(probe.op_type, probe.opset, probe.domain):
        return []
    schema = onnx.defs.get_schema(probe.op_type, probe.opset, probe.domain)
    text = schema.attributes[name].description + (schema.doc or "")
    return [word for word in _WORDS.get(name, "").split() if word in text]
