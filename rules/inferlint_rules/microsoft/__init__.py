"""The operators of onnxruntime's own domains, `com.microsoft` and `com.microsoft.nchwc`."""

DOMAIN = "com.microsoft"
