"""The built-in inference rules, one package a dialect and one module a family of operators."""

DIALECTS = {
    "": "inferlint_rules.onnx",
    "ai.onnx.preview": "inferlint_rules.onnx",
    "ai.onnx.preview.training": "inferlint_rules.onnx",
    "ai.onnx.ml": "inferlint_rules.onnx_ml",
    "com.microsoft": "inferlint_rules.microsoft",
    "com.microsoft.nchwc": "inferlint_rules.microsoft",
    "caffe2": "inferlint_rules.caffe2",
}
"""By domain, the package whose modules are all imported when a model first uses that domain."""
