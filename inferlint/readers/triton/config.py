"""Triton's `config.pbtxt`, as far as it speaks of the model. No Triton is needed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from inferlint.errors import InferlintError
from inferlint.readers.identify import refusal
from inferlint.readers.protos import message_class, parsed
from inferlint.readers.triton import MODEL, version_folders

ANY_SIZE = -1
BACKEND = "onnxruntime"

DTYPES = {
    "TYPE_BOOL": "bool", "TYPE_UINT8": "uint8", "TYPE_UINT16": "uint16", "TYPE_UINT32": "uint32",
    "TYPE_UINT64": "uint64", "TYPE_INT8": "int8", "TYPE_INT16": "int16", "TYPE_INT32": "int32",
    "TYPE_INT64": "int64", "TYPE_FP16": "float16", "TYPE_FP32": "float32", "TYPE_FP64": "float64",
    "TYPE_STRING": "string", "TYPE_BF16": "bfloat16",
}  # fmt: skip
"""In the order of their numbers, from 1."""

DATA_TYPES = {dtype: data_type for data_type, dtype in DTYPES.items()}

_MESSAGES = {
    "ModelConfig": """1:name:string 2:platform:string 17:backend:string
        3:version_policy:VersionPolicy 4:max_batch_size:int32 5:input:Input* 6:output:Output*
        20:batch_input:BatchInput* 21:batch_output:BatchOutput*
        13:sequence_batching:SequenceBatching 8:default_model_filename:string
        9:cc_model_filenames:Entry* 7:instance_group:Other* 10:metric_tags:Other*
        11:dynamic_batching:Other
        15:ensemble_scheduling:Other 12:optimization:Other 14:parameters:Other*
        16:model_warmup:Other* 23:model_repository_agents:Other 26:model_metrics:Other""",
    "VersionPolicy": "1:latest:Latest 2:all:All 3:specific:Specific",
    "Latest": "1:num_versions:uint32",
    "All": "",
    "Specific": "1:versions:int64*",
    "Input": """1:name:string 2:data_type:DataType 4:dims:int64* 5:reshape:Reshape
        7:allow_ragged_batch:bool 8:optional:bool""",
    "Output": "1:name:string 2:data_type:DataType 3:dims:int64* 5:reshape:Reshape",
    "Reshape": "1:shape:int64*",
    "BatchInput": "2:target_name:string*",
    "BatchOutput": "1:target_name:string*",
    "SequenceBatching": "2:control_input:ControlInput* 5:state:State*",
    "ControlInput": "1:name:string 2:control:Other*",
    "State": "1:input_name:string 2:output_name:string 3:data_type:DataType 5:initial_state:Other*",
    "Entry": "1:key:string 2:value:string",
}
_WAYS_TO_LISTS = """agents cpu_execution_accelerator cuda execution_accelerators
    gpu_execution_accelerator graph_lower_bound graph_spec input input_map inputs metric_control
    output_map parameters priority_queue_policy rate_limiter resources secondary_devices step"""
"""The fields of `Other`, which is never read. protobuf cannot skip a list of messages."""

_DATA_TYPE_NAMES = ("", *DTYPES)


class Port(NamedTuple):
    """An entry of `input` or `output`. Its sizes leave out the batch, if there is one."""

    name: str
    data_type: str
    """Empty if it has none."""
    dims: tuple[int, ...]
    reshape: tuple[int, ...] | None = None
    optional: bool = False
    ragged: bool = False
    """Whether Triton lays the batch out in a way of its own, and not along a first axis."""

    @property
    def shape(self) -> tuple[int, ...]:
        """As the model sees it."""
        return self.dims if self.reshape is None else self.reshape


class Supplied(NamedTuple):
    """An input that Triton feeds itself, or an output that it keeps."""

    field: str
    name: str
    data_type: str = ""


class ModelConfig(NamedTuple):
    max_batch_size: int
    inputs: Sequence[Port]
    outputs: Sequence[Port]
    supplied: Sequence[Supplied] = ()
    kept: Sequence[Supplied] = ()
    name: str = ""
    filenames: Sequence[str] = (MODEL,)
    """The default, and then those for particular GPUs."""
    versions: Sequence[Path] = ()
    """The folders that Triton gives to its ONNX backend."""


@cache
def config_class() -> Any:
    values = " ".join(f"{n}:{name or 'TYPE_INVALID'}" for n, name in enumerate(_DATA_TYPE_NAMES))
    other = " ".join(f"{n}:{name}:Other*" for n, name in enumerate(_WAYS_TO_LISTS.split(), 1))
    return message_class(
        "inference", "ModelConfig", _MESSAGES | {"Other": other}, {"DataType": values}
    )


def read_config(path: Path) -> ModelConfig:
    """Fields that say nothing of the model are passed over, as are those of a newer Triton."""
    try:
        proto = parsed(path.read_text("utf-8-sig"), config_class()(), skip_unknown=True)
        versions = _served(proto.version_policy, version_folders(path))
    except OSError as error:
        raise InferlintError(f"{error.filename}: {error.strerror}") from error
    except ValueError as error:
        raise refusal(path, "a Triton config", str(error)) from error
    scattered = {name for each in proto.batch_output for name in each.target_name}
    batching = proto.sequence_batching
    states = [(s, _DATA_TYPE_NAMES[s.data_type]) for s in batching.state]
    return ModelConfig(
        proto.max_batch_size,
        [_port(each, each.optional, each.allow_ragged_batch) for each in proto.input],
        [_port(each, False, each.name in scattered) for each in proto.output],
        [
            *(Supplied("batch_input", n) for each in proto.batch_input for n in each.target_name),
            *(Supplied("control_input", each.name) for each in batching.control_input),
            *(Supplied("state", state.input_name, data_type) for state, data_type in states),
        ],
        [Supplied("state", state.output_name, data_type) for state, data_type in states],
        proto.name,
        [proto.default_model_filename or MODEL, *(e.value for e in proto.cc_model_filenames)],
        versions if _is_for_onnx(proto, versions) else (),
    )


def _port(proto: Any, optional: bool, ragged: bool) -> Port:
    reshape = tuple(proto.reshape.shape) if proto.HasField("reshape") else None
    data_type = _DATA_TYPE_NAMES[proto.data_type]
    return Port(proto.name, data_type, tuple(proto.dims), reshape, optional, ragged)


def _served(policy: Any, folders: list[Path]) -> list[Path]:
    if policy.HasField("all"):
        return folders
    if policy.HasField("specific"):
        return [folder for folder in folders if int(folder.name) in policy.specific.versions]
    return folders[::-1][: policy.latest.num_versions if policy.HasField("latest") else 1]


def _is_for_onnx(proto: Any, versions: Sequence[Path]) -> bool:
    """If a config names no backend, the name of the model's file decides."""
    if proto.backend or proto.platform:
        return bool(proto.backend == BACKEND or proto.platform == "onnxruntime_onnx")
    if proto.default_model_filename:
        return bool(proto.default_model_filename == MODEL)
    others = ("model.plan", "model.savedmodel", "model.graphdef")  # Triton looks for these first.
    has = [{entry.name for entry in folder.iterdir()} for folder in versions]
    return any(MODEL in names and names.isdisjoint(others) for names in has)
