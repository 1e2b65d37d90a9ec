"""Writes a model whole or not at all, and so that its external data still resolves."""

from __future__ import annotations

import filecmp
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from google.protobuf.message import EncodeError

from inferlint.errors import InferlintError
from inferlint.readers.onnx import messages
from inferlint.readers.onnx.storage import is_reachable
from inferlint.readers.wire import Layout
from inferlint.writer.document import Document
from inferlint.writer.drafts import replacing


def save(document: Document, output: str | os.PathLike[str]) -> list[Path]:
    """Write a binary model. Returns the files of external data that had to be copied beside it."""
    path = Path(output)
    if path.suffix.lower() in messages.TEXT_FORMATS:
        raise InferlintError(f"{path}: the output is a binary model; name it .onnx")
    try:
        if path.exists() and not path.is_file():
            raise InferlintError(f"{path}: this is not a regular file")
        if not path.parent.is_dir():
            raise InferlintError(f"{path}: there is no folder {path.parent}")
        file = _file_behind(path)
        copies = _copies(document.proto, document.file, path, file) if document.file else {}
        with ExitStack() as drafts:  # The model takes its place last.
            document.write(drafts.enter_context(replacing(file)))
            for copy, original in copies.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                with original.open("rb") as weights:
                    shutil.copyfileobj(weights, drafts.enter_context(replacing(copy)))
    except OSError as error:
        raise InferlintError(f"{path}: {error.strerror}") from error
    except EncodeError as error:
        raise InferlintError(f"{path}: over 2 GB; store the weights as external data") from error
    return list(copies)


def _file_behind(path: Path) -> Path:
    """A link is written through, unless it leads to a blob that is named after its content.

    Such a blob is shared, as in a Hugging Face cache or a git-annex, so the link gives way.
    """
    target = path.resolve()
    return path if re.search(r"[0-9a-f]{30}", target.name) else target


def _copies(proto: Any, source: Path, output: Path, file: Path) -> dict[Path, Path]:
    """Runtimes read external data only from within the model's folder, so it has to be there."""
    copies = {}
    folders = output.parent, file.parent
    for location in sorted(set(_locations(proto, messages.MODEL))):
        original, copy = source.parent / location, output.parent / location
        if output.resolve() in (original.resolve(), copy.resolve()):
            raise InferlintError(f"{output}: the model keeps weights in a file of this name")
        if not original.is_file():
            continue
        is_there = copy.is_file() and _is_copy(copy, original)
        if is_there and any(_is_within(copy, folder) for folder in folders):
            continue
        if not (is_reachable(original, source) and _is_within(copy.parent, output.parent)):
            raise InferlintError(
                f"{output}: the weights in {location!r} lie outside the model's folder, where no "
                "runtime reads them; move them into it"
            )
        if copy.exists() and not is_there:
            raise InferlintError(f"{copy}: this is not the model's {location!r}, and is in the way")
        copies[copy] = original
    return copies


def _is_copy(copy: Path, original: Path) -> bool:
    return copy.samefile(original) or filecmp.cmp(copy, original, shallow=False)


def _is_within(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _locations(message: Any, layout: Layout) -> Iterator[str]:
    if message.DESCRIPTOR.name == "TensorProto":
        entries = message.external_data if message.data_location == message.EXTERNAL else ()
        names = (os.fsdecode(entry.value) for entry in entries if entry.key == "location")
        yield from (name for name in names if "\0" not in name)
        return
    for field, value in message.ListFields():
        if isinstance(inner := layout.get(field.number), Mapping):
            for item in [value] if hasattr(value, "ListFields") else value:
                yield from _locations(item, inner)
