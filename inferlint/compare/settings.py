"""Attributes and constants in a normal form, so that two spellings of one thing are equal."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from inferlint.dims import to_float32
from inferlint.ir.graph import Declared, Graph, Operator, Reference
from inferlint.ir.values import Tensor, Value
from inferlint.signatures import history, signature_of
from inferlint.text.spelling import first_few

CAFFE2 = "caffe2"
FEW_ELEMENTS = 8
"""A constant with more is a weight, unless its dtype is one of `_EXACT`. Weights are not read."""

_EXACT = ("int32", "int64", "bool", "string")
_SHOWN_ELEMENTS = 12
_NEUTRAL = {"stride": 1, "dilation": 1, "pad": 0, "adj": 0, "output_padding": 0}
"""Window attributes have a default for each axis, which no signature can state."""
_CAFFE2_DEFAULTS = {"device_type": 0, "order": "NCHW", "group": 1}


class Constant(NamedTuple):
    dtype: str
    shape: tuple[Any, ...]
    elements: tuple[Hashable, ...] | None
    """None for a weight."""

    @classmethod
    def of(cls, tensor: Tensor) -> Constant:
        is_read = tensor.dtype in _EXACT or math.prod(tensor.shape) <= FEW_ELEMENTS
        elements = tensor.elements if is_read else None
        return cls(tensor.dtype, tensor.shape, elements and tuple(map(_comparable, elements)))

    @property
    def as_attribute(self) -> Hashable:
        return self.elements[0] if self.elements and not self.shape else self.elements


def show(setting: Hashable) -> str:
    match setting:
        case Constant(dtype, shape, elements):
            type_ = f"{dtype}{list(shape)}"
            return type_ if elements is None else f"{type_} {show(setting.as_attribute)}"
        case tuple(items):
            return f"[{first_few([*map(show, items)], _SHOWN_ELEMENTS)}]"
        case float():
            texts = (f"{setting:.{digits}g}" for digits in range(1, 10))
            return repr(next((float(t) for t in texts if to_float32(float(t)) == setting), setting))
    return f"{setting!s:.200}"


@cache
def former_attributes(domain: str, op_type: str) -> frozenset[str]:
    """The attributes of every version of an operator. A later one may take some as inputs."""
    return frozenset(name for version in history(domain, op_type) for name in version.attributes)


def attributes(operator: Operator, defaults: Mapping[str, Any]) -> dict[str, Hashable]:
    """All but the subgraphs. One that has its default is left out, if that never changed."""
    given = {name: value for name, value in operator.attributes.items() if not graphs_in(value)}
    if operator.domain == CAFFE2:
        given = _without_blobs(given, has_nets=bool(operator.graphs))
        defaults = _CAFFE2_DEFAULTS | dict(defaults)
    settings = {name: _normal(value) for name, value in given.items()}
    for name, default in defaults.items():
        if _default_changed(operator, name):
            settings.setdefault(name, _normal(default))
        elif settings.get(name) == _normal(default):
            del settings[name]
    return {name: value for name, value in settings.items() if not _is_neutral(name, value)}


def implied(operator: Operator, inputs: Iterable[Value]) -> dict[str, Hashable]:
    """The default of a convolution's `kernel_shape`, which is in the shape of its weight."""
    signature = signature_of(operator)
    if signature and "kernel_shape" in signature.attributes:
        for parameter, value in zip(signature.inputs, inputs, strict=False):
            if parameter.name.upper() == "W" and isinstance(value, Tensor) and value.ranked:
                return {"kernel_shape": value.shape[2:]}
    return {}


def graphs_in(attribute: Any) -> Sequence[Graph]:
    items = attribute if type(attribute) is tuple else (attribute,)
    return items if items and isinstance(items[0], Graph) else ()


def _default_changed(operator: Operator, name: str) -> bool:
    versions = (version.attributes for version in history(operator.domain, operator.type))
    return len({_normal(each[name].default) for each in versions if name in each} - {None}) > 1


def _is_neutral(name: str, value: Hashable) -> bool:
    items = value if type(value) is tuple else (value,)
    if name == "perm":
        return items == tuple(reversed(range(len(items))))
    stem, _, side = name.rpartition("_")
    neutral = _NEUTRAL.get(stem if len(side) == 1 else name.removesuffix("s"))
    return neutral is not None and all(item == neutral for item in items)


def _without_blobs(given: dict[str, Any], *, has_nets: bool) -> dict[str, Any]:
    """Caffe2's arguments without weights, and with numbers for the names that link nested nets."""
    given.pop("in_place", None)
    values = given.get("values")
    if type(values) is tuple and len(values) > FEW_ELEMENTS and type(values[0]) is float:
        del given["values"]
    numbers: dict[str, int] = {}

    def numbered(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(numbered, value))
        return f"blob {numbers.setdefault(value, len(numbers))}" if type(value) is str else value

    links = sorted(given.keys() - {"engine"}) if has_nets else ()
    return given | {name: numbered(given[name]) for name in links}


def _normal(value: Any) -> Hashable:
    match value:
        case Tensor():
            return Constant.of(value)
        case Reference(name):
            return f"@{name}"
        case Declared() | Value():
            return str(value)
        case tuple() | list():
            return tuple(map(_normal, value))
        case float():
            return _comparable(to_float32(value))
    return _comparable(value)


def _comparable(item: Hashable) -> Hashable:
    return "nan" if isinstance(item, float) and math.isnan(item) else item
