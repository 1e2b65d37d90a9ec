"""The operators that onnxruntime adds: `com.microsoft`."""
