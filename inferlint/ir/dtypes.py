"""Element types, by NumPy's names."""

ONNX_DTYPES = dict(enumerate((
    "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool", "float16",
    "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16", "float8_e4m3fn",
    "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "uint4", "int4", "float4_e2m1fn",
    "float8_e8m0fnu", "uint2", "int2", "float6_e2m3fn", "float6_e3m2fn",
), start=1))  # fmt: skip
"""Every dtype, by its number in ONNX's `TensorProto.DataType`."""

ONNX_NUMBERS = {dtype: number for number, dtype in ONNX_DTYPES.items()}


def is_integer(dtype: str) -> bool:
    """Whether a dtype is a signed or unsigned integer."""
    return dtype.startswith(("int", "uint"))


def is_float(dtype: str) -> bool:
    """Whether a dtype is a real floating-point type."""
    return "float" in dtype


def bit_width(dtype: str) -> int:
    """The bits in one element of any dtype but `string`."""
    return 8 if dtype == "bool" else int("".join(filter(str.isdigit, dtype.partition("_")[0])))


def integer_range(dtype: str) -> range:
    """The values of an integer dtype."""
    count = 1 << bit_width(dtype)
    return range(count) if dtype.startswith("u") else range(-count // 2, count // 2)
