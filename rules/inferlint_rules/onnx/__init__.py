"""The ONNX standard: `ai.onnx` and the preview domains."""
