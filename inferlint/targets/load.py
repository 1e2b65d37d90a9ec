"""From a target's name or file to a `Target`, by way of those that it builds on."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from inferlint.errors import InferlintError
from inferlint.readers.toml import at, choice, parse
from inferlint.targets import SHIPPED, Kernel, Limit, Target
from inferlint.targets.catalog import OLDER, is_name, names, older_versions
from inferlint.targets.tables import read_keys, take_interval

MAX_DEPTH = 32
"""Of files that build on one another."""


def load(target: str | os.PathLike[str]) -> Target:
    """`NAME` and `NAME@VERSION` are shipped targets. Anything else is a path."""
    if not isinstance(target, str | os.PathLike):
        raise InferlintError(f"expected the name or the path of a target, not {target!r}")
    return _named(target) if isinstance(target, str) and is_name(target) else _read(Path(target))


def versions(name: str) -> list[str]:
    """Those of a shipped target, oldest first."""
    newest = load(name).version
    return [*older_versions(name), newest] if newest else []


def _named(text: str) -> Target:
    """A version stands for its patches too: `1.17.3` picks `1.17`."""
    name, has_version, wanted = text.partition("@")
    path = SHIPPED / f"{choice('target', name, names())}.toml"
    if not has_version:
        return _shipped(path)
    known = versions(name)
    version = next((it for it in known if f"{wanted}.".startswith(f"{it}.")), None)
    if version is None:
        choices = f"it has {', '.join(known)}" if known else "leave the version out"
        raise InferlintError(f"the target {name} has no version {wanted!r}; {choices}")
    if version == known[-1]:
        return _shipped(path)._replace(name=f"{name}@{version}")
    return _shipped(OLDER / f"{name}@{version}.toml")


@cache
def _shipped(path: Path) -> Target:
    """Its conditions are parsed when a model needs them. The tests check them all."""
    return _read(path, is_trusted=True)


def _read(path: Path, within: Sequence[Path] = (), is_trusted: bool = False) -> Target:
    """`within` has the files that build on this one."""
    values = at(str(path), read_keys, parse(path), path, is_trusted)
    for key in ("extends", "host"):
        if key in values:
            values[key] = at(f"{path}: {key}", _other, values[key], [*within, path])
    target: Target = at(str(path), _assemble, values, path.stem)
    return target


def _other(name: str, within: Sequence[Path]) -> Target:
    if is_name(name):
        return _named(name)
    path = within[-1].parent / name
    if os.path.realpath(path) in map(os.path.realpath, within):
        raise InferlintError(f"{name} builds on itself")
    if len(within) >= MAX_DEPTH:
        raise InferlintError(f"more than {MAX_DEPTH} files build on one another")
    return _read(path, within)


def _assemble(values: dict[str, Any], stem: str) -> Target:
    host = values.get("host")
    if host and host.host:
        raise InferlintError(f"host: {host.name} has a host of its own")
    base: Target = values.pop("extends", None) or (_guest(host) if host else Target(stem))
    kernels = _without(base.kernels, values.pop("removes", {})) | values.pop("kernels", {})
    limits = _lifted(base.limits, values.pop("lifts", ()))
    for key, own in values.pop("limits").items():
        limits[key] = [*limits.get(key, ()), *own]
    ir_versions = take_interval(values, "ir-version", base.ir_versions)
    values |= {
        "name": values.get("name") or stem,
        "version": values.get("version", ""),
        "max_opsets": {**base.max_opsets, **values.get("max_opsets", {})},
        "casts": {**base.casts, **values.get("casts", {})},
    }
    domains = frozenset(domain for domain, _ in kernels)
    return base._replace(
        kernels=kernels, domains=domains, limits=limits, ir_versions=ir_versions, **values
    )


def _guest(host: Target) -> Target:
    """It is the host that loads the model."""
    return Target(
        host.name,
        ir_versions=host.ir_versions,
        max_opsets=host.max_opsets,
        expands_functions=host.expands_functions,
        local_functions=host.local_functions,
        needs_all_function_outputs=host.needs_all_function_outputs,
    )


def _without(
    kernels: Mapping[tuple[str, str], Sequence[Kernel]], removed: Mapping[str, Sequence[str]]
) -> dict[tuple[str, str], Sequence[Kernel]]:
    kept = dict(kernels)
    for domain, operators in removed.items():
        for operator in operators:
            if kept.pop((domain, operator), None) is None:
                raise InferlintError(f"removes: the target that it extends has no {operator}")
    return kept


def _lifted(
    limits: Mapping[tuple[str, str], Sequence[Limit]], reasons: Sequence[str]
) -> dict[tuple[str, str], Sequence[Limit]]:
    if not reasons:
        return dict(limits)
    known = {limit.reason for each in limits.values() for limit in each}
    for reason in reasons:
        if reason not in known:
            raise InferlintError(f"lifts: the target that it extends has no limit {reason!r}")
    return {key: [it for it in each if it.reason not in reasons] for key, each in limits.items()}
