- id: inferlint
  name: inferlint
  description: Infer the dtypes and shapes in ONNX and Caffe2 nets, and report their faults.
  entry: inferlint check --only-nets
  language: python
  files: (?i)\.(onnx|onnxtxt|onnxtext|onnxjson|pb|pbtxt|prototxt|textproto|txtpb)$
  require_serial: true
- id: inferlint-breaking
  name: inferlint (breaking changes)
  description: Fail if a changed or deleted model breaks a caller of the committed one.
  entry: inferlint diff --breaking --against HEAD
  language: python
  pass_filenames: false
  always_run: true
