"""Says what a file is, when it is not the net that it was taken for."""

from __future__ import annotations

import re

from inferlint.errors import InferlintError
from inferlint.readers.sources import Serialized, name_of, opened

_HEAD = 64 * 1024
_EXPORT = "export the model to ONNX first"

_ONNX = (
    rb"\x08[\x01-\x7f](\x12\x00|\x12[\x01-\x7f][ -~]{2}|[\x1a\x22\x28\x32\x3a\x42])",
    rb"(\xef\xbb\xbf)?(.*\n)?ir_version\s*:",
    rb'(\xef\xbb\xbf)?\s*\{(?=.*"graph"\s*:\s*\{).*"(irVersion|ir_version|opsetImport|opType)"\s*:',
)
"""How a ModelProto starts: in binary, as textproto and as JSON."""

_IMPOSTORS = {
    rb"\s*\Z": "the file is empty",
    rb"version https://git-lfs": "this is a Git LFS pointer, not the model; run `git lfs pull`",
    rb"/annex/objects/": "this is a git-annex pointer, not the model; run `git annex get`",
    rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|!--)": (
        "this is an HTML page, not a model; download the raw file"
    ),
    rb"PK\x03\x04.{26}[ -~]*?(data\.pkl|constants\.pkl|/code/|/data/|/version|/archive_format)": (
        f"this is a PyTorch zip archive; {_EXPORT}"
    ),
    rb"PK\x03\x04": "this is a zip archive, such as a PyTorch or Keras file, not an ONNX model",
    rb"\x1f\x8b\x08": "this is a gzip archive; unpack it first",
    rb'.{4}\x00{4}\{\s*["}]': f"this is a safetensors file, with weights but no graph; {_EXPORT}",
    rb"\x80[\x02-\x05]": f"this is a Python pickle, such as a PyTorch checkpoint; {_EXPORT}",
    rb".{4}ORTM": "this is onnxruntime's .ort format; check the .onnx file that it was made from",
    rb".{4}TFL3": f"this is a TensorFlow Lite model; {_EXPORT}",
    rb"\x89HDF": f"this is an HDF5 file, such as a Keras model; {_EXPORT}",
    rb"GGUF": f"this is a GGUF file; {_EXPORT}",
    rb"\x93NUMPY": "this is a NumPy array, not a model",
    rb"\xff\xfe|\xfe\xff": "this is UTF-16 text; save it as UTF-8",
    rb"\x0a[\x80-\xff]{0,4}.\x0a[\x80-\xff]?.[ -~]+\x12.[A-Z_]\w+|(#[^\n]*\s+)*node\s*\{.*\bop:": (
        f"this is a TensorFlow GraphDef; {_EXPORT}"
    ),
    rb"\x08\x01\x12[\x80-\xff]{1,4}.\x0a": f"this is a TensorFlow SavedModel; {_EXPORT}",
    rb"(.*\n)?layers?\s*\{.*\b(bottom|top):": f"this is a Caffe net, not a Caffe2 one; {_EXPORT}",
}
"""How other files start, and what to tell someone who took one for a model."""


def starts_like_onnx(source: Serialized) -> bool:
    """Whether a file was meant to be an ONNX model, even if it is now damaged."""
    head = _head(source)
    return any(re.match(pattern, head, re.DOTALL) for pattern in _ONNX)


def instead_of_binary(source: Serialized) -> str | None:
    """What a file holds, if it does not even start like a binary ONNX model."""
    head = _head(source)
    if head.startswith(b"\x08"):  # The tag of ir_version.
        return None
    if re.search(rb"[\x00-\x08\x0e-\x1f]", head):
        return "it is some other kind of file"
    if b"ir_version" in head or b"irVersion" in head:
        return "it is in a text format; rename it to .onnxtxt, .textproto or .json to say which"
    return f"it is text that starts {head[:60].decode(errors='replace').strip()!r}"


def refusal(source: Serialized, expected: str, reason: str) -> InferlintError:
    """The error for a file that did not read as `expected`: what it is, else the `reason`."""
    head = _head(source)
    causes = (cause for start, cause in _IMPOSTORS.items() if re.match(start, head, re.DOTALL))
    return InferlintError(
        f"{name_of(source)}: {next(causes, f'cannot be read as {expected}: {reason}')}"
    )


def _head(source: Serialized) -> bytes:
    with opened(source) as file:
        return file.read(_HEAD)
