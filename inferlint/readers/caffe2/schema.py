"""Caffe2's protobuf messages, built from their field tables. No Caffe2 is needed."""

from __future__ import annotations

from functools import cache
from typing import Any

from inferlint.readers.protos import message_class

# Strings are read as bytes, because Caffe2 never checks their encoding. `cuda_gpu_id` is what older
# text nets call `device_id`.
_MESSAGES = {
    "NetDef": """1:name:bytes 2:op:OperatorDef* 3:type:bytes 4:num_workers:int32
        5:device_option:DeviceOption 6:arg:Argument* 7:external_input:bytes*
        8:external_output:bytes* 9:partition_info:PartitionInfo*""",
    "OperatorDef": """1:input:bytes* 2:output:bytes* 3:name:bytes 4:type:bytes 5:arg:Argument*
        6:device_option:DeviceOption 7:engine:bytes 8:control_input:bytes* 9:is_gradient_op:bool
        10:debug_info:bytes 11:domain:bytes 12:op_version:int64""",
    "Argument": """1:name:bytes 2:f:float 3:i:int64 4:s:bytes 5:floats:float* 6:ints:int64*
        7:strings:bytes* 8:n:NetDef 9:nets:NetDef* 10:t:TensorProto 11:tensors:TensorProto*
        12:qtensors:QTensorProto*""",
    "DeviceOption": """1:device_type:int32 2:device_id:int32 3:random_seed:uint32 4:node_name:bytes
        5:numa_node_id:int32 6:extra_info:bytes* 1000:cuda_gpu_id:int32""",
    "PartitionInfo": """1:name:bytes 2:device_id:int32* 3:extra_info:bytes
        4:backend_options:BackendOptions*""",
    "BackendOptions": "1:backend_name:bytes 2:option:MapFieldEntry*",
    "MapFieldEntry": "1:key:bytes 2:val:bytes",
    "TensorProto": """1:dims:int64* 2:data_type:DataType 3:float_data:float* 4:int32_data:int32*
        5:byte_data:bytes 6:string_data:bytes* 7:name:bytes 8:device_detail:DeviceOption
        9:double_data:double* 10:int64_data:int64* 11:segment:Segment 13:raw_data:bytes
        15:data_format:uint32""",
    "Segment": "1:begin:int64 2:end:int64",
    "QTensorProto": """1:dims:int64* 2:precision:int32 3:scale:double 4:bias:double 5:is_signed:bool
        6:data:int32* 7:name:bytes 8:data_type:DataType 9:scales:double* 10:biases:double*
        11:axis:int32 12:is_multiparam:bool""",
}
_DATA_TYPES = """0:UNDEFINED 1:FLOAT 2:INT32 3:BYTE 4:STRING 5:BOOL 6:UINT8 7:INT8 8:UINT16 9:INT16
    10:INT64 12:FLOAT16 13:DOUBLE 14:ZERO_COLLISION_HASH 15:REBATCHING_BUFFER"""


@cache
def net_class() -> Any:
    return message_class("caffe2", "NetDef", _MESSAGES, {"DataType": _DATA_TYPES})
