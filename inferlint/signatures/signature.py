"""What a schema says of one version of an operator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

UNBOUNDED = 2**31 - 1


class Parameter(NamedTuple):
    name: str
    type: str
    """A key of the signature's `types`."""
    option: Literal["single", "optional", "variadic", "mixed"]
    """`mixed` is variadic with a type of its own for each value."""


class Attribute(NamedTuple):
    kind: str
    required: bool
    default: Any


class Signature(NamedTuple):
    since: int
    input_count: Sequence[int]
    """The least and the most."""
    output_count: Sequence[int]
    inputs: Sequence[Parameter] = ()
    outputs: Sequence[Parameter] = ()
    types: Mapping[str, Sequence[str]] = {}
    attributes: Mapping[str, Attribute] = {}
    deprecated: bool = False
    vendor: str = ""
    """Who defines the operator, unless the ONNX standard does."""
    takes_any_attribute: bool = False

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Signature:
        signature = cls(**fields)
        return signature._replace(
            inputs=[Parameter(*parameter) for parameter in signature.inputs],
            outputs=[Parameter(*parameter) for parameter in signature.outputs],
            attributes={name: Attribute(*a) for name, a in signature.attributes.items()},
        )


def parameter_at(parameters: Sequence[Parameter], index: int) -> Parameter | None:
    if index < len(parameters):
        return parameters[index]
    return parameters[-1] if parameters and parameters[-1].option in ("variadic", "mixed") else None


def role(signature: Signature | None, index: int) -> str:
    """What the operator calls one of its inputs."""
    parameter = signature and parameter_at(signature.inputs, index)
    if not signature or not parameter:
        return f"input {index}"
    if parameter.option in ("variadic", "mixed"):
        return f"{parameter.name}[{index - len(signature.inputs) + 1}]"
    return parameter.name
