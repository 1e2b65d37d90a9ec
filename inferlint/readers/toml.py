"""Readers for the values of a TOML file. Each refuses a wrong value, and says where it is."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from inferlint.errors import InferlintError
from inferlint.text.spelling import did_you_mean

Reader: TypeAlias = Callable[[Any], Any]


def parse(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InferlintError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InferlintError(f"{path}: not valid TOML in UTF-8: {error}") from error


def at(place: str, read: Callable[..., Any], *arguments: Any) -> Any:
    """Call a reader, and say where in the file its error is."""
    try:
        return read(*arguments)
    except InferlintError as error:
        raise InferlintError(f"{place}: {error}") from error


def typed(value: Any, type_: type, described: str) -> Any:
    if type(value) is not type_:
        raise InferlintError(f"expected {described}, not {value!r}")
    return value


def string(value: Any) -> str:
    if "\0" in typed(value, str, "a string"):
        raise InferlintError(f"{value!r} has a null character")
    return str(value)


def boolean(value: Any) -> bool:
    return bool(typed(value, bool, "true or false"))


def whole_number(value: Any) -> int:
    return int(typed(value, int, "a whole number"))


def choice(noun: str, word: Any, choices: Collection[str]) -> str:
    if string(word) not in choices:
        hint = did_you_mean(word, choices) or f"; the choices are {', '.join(sorted(choices))}"
        raise InferlintError(f"unknown {noun} {word!r}{hint}")
    return str(word)


def list_of(read: Reader) -> Reader:
    return lambda items: tuple(map(read, typed(items, list, "a list")))


def table_of(read_key: Reader, read: Reader) -> Reader:
    return lambda table: {
        read_key(key): at(key, read, value) for key, value in typed(table, dict, "a table").items()
    }


def fields(table: Any, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """The values of a table whose keys are fixed, with underscores for the hyphens in those."""
    return {
        choice("key", key, readers).replace("-", "_"): at(key, readers.get(key, str), value)
        for key, value in typed(table, dict, "a table").items()
    }
