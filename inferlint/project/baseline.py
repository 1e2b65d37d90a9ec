"""The findings that a team has accepted, so that only new ones count."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.diagnostics import Diagnostic
from inferlint.errors import InferlintError
from inferlint.identity import Identity
from inferlint.readers.toml import at, fields, list_of, string, table_of, whole_number
from inferlint.writer.drafts import replacing

FORMAT = 1


class Sifted(NamedTuple):
    new: Sequence[Diagnostic]
    accepted: Sequence[Diagnostic]
    gone: int


class Baseline:
    """By model, how many nodes may have each finding. Paths start from the file's folder."""

    def __init__(self, path: Path, *, may_be_new: bool = False) -> None:
        self._path = Path(os.path.realpath(path))
        self._models: dict[str, Counter[Identity]] = {}
        if os.path.lexists(path) or not may_be_new:
            self._models = at(str(path), _read, path)

    def sift(
        self, model: Path, found: Iterable[Diagnostic], ignored: Iterable[Diagnostic]
    ) -> Sifted:
        """What is ignored is still there, so it has not gone."""
        left = self._models.get(self._key(model), Counter()).copy()
        new, accepted, met = list[Diagnostic](), list[Diagnostic](), set(map(Identity.of, ignored))
        for each in found:
            met.add(identity := Identity.of(each))
            (accepted if left[identity] >= each.count else new).append(each)
            left[identity] -= each.count
        return Sifted(new, accepted, len(left.keys() - met))

    def of_absent_models(self) -> int:
        """How many findings have gone with their file."""
        return sum(len(found) for key, found in self._models.items() if not self._exists(key))

    def accept(
        self, model: Path, found: Iterable[Diagnostic], ignored: Iterable[Diagnostic]
    ) -> None:
        before, still_there = (
            self._models.get(self._key(model), Counter[Identity]()),
            set(map(Identity.of, ignored)),
        )
        counts = Counter({each: n for each, n in before.items() if each in still_there})
        for each in found:
            counts[Identity.of(each)] += each.count
        self._models[self._key(model)] = counts

    def save(self) -> None:
        models = {
            key: [{**each._asdict(), "count": count} for each, count in sorted(found.items())]
            for key, found in sorted(self._models.items())
            if found and self._exists(key)
        }
        with replacing(self._path) as file:
            file.write(f"{json.dumps({'format': FORMAT, 'models': models}, indent=2)}\n".encode())

    def _key(self, model: Path) -> str:
        """A model that is a link keeps its own name."""
        place = Path(os.path.realpath(model.parent), model.name)
        return Path(os.path.relpath(place, self._path.parent)).as_posix()

    def _exists(self, key: str) -> bool:
        return os.path.lexists(self._path.parent / key)


def _read(path: Path) -> dict[str, Counter[Identity]]:
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise InferlintError("there is no such baseline; --update-baseline writes one") from error
    except OSError as error:
        raise InferlintError(str(error.strerror)) from error
    except (ValueError, RecursionError) as error:
        raise InferlintError(f"this is no baseline, as it is not JSON: {error}") from error
    if not isinstance(document, dict) or "format" not in document or "models" not in document:
        raise InferlintError('this is no baseline, which has the keys "format" and "models"')
    if document["format"] != FORMAT:
        raise InferlintError(f"its format is {document['format']!r}; this inferlint reads {FORMAT}")
    models = at("models", table_of(string, list_of(_entry)), document["models"])
    return {key: sum(entries, Counter()) for key, entries in models.items()}


def _entry(table: Any) -> Counter[Identity]:
    readers = {"code": string, "node": string, "message": string, "count": whole_number}
    entry = fields(table, readers)
    if missing := [key for key in readers if key not in entry]:
        raise InferlintError(f"a finding has no {missing[0]}")
    return Counter({Identity(entry["code"], entry["node"], entry["message"]): entry["count"]})
