"""Protobuf messages, built from tables of their fields, and parsed from text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory


def message_class(
    package: str, root: str, messages: Mapping[str, str], enums: Mapping[str, str]
) -> Any:
    """The class of `root`, in a pool of its own so that it cannot clash with the original.

    A field is `number:name:type`, with `*` after a repeated type. A value is `number:name`.
    """
    file = descriptor_pb2.FileDescriptorProto(name=f"{package}.proto", package=package)
    for enum_name, table in enums.items():
        enum = file.enum_type.add(name=enum_name)
        for number, name in (entry.split(":") for entry in table.split()):
            enum.value.add(name=name, number=int(number))
    for message_name, table in messages.items():
        message = file.message_type.add(name=message_name)
        for number, name, kind in (entry.split(":") for entry in table.split()):
            field = message.field.add(name=name, number=int(number))
            field.label = field.LABEL_REPEATED if kind.endswith("*") else field.LABEL_OPTIONAL
            kind = kind.removesuffix("*")
            if kind.islower():
                field.type = field.Type.Value(f"TYPE_{kind.upper()}")
            else:
                field.type = field.TYPE_MESSAGE if kind in messages else field.TYPE_ENUM
                field.type_name = f".{package}.{kind}"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{package}.{root}"))


def parsed(text: str, message: Any, *, skip_unknown: bool = False) -> Any:
    """The message, filled from protobuf's text format. Raises `ValueError` if it cannot be."""
    from google.protobuf import text_format

    try:
        return text_format.Parse(text, message, allow_unknown_field=skip_unknown)
    except RecursionError as error:
        raise ValueError("its messages nest too deep") from error
    except text_format.ParseError as error:
        raise ValueError(str(error)[:200]) from error
