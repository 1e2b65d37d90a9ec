"""The reader of config.pbtxt, against Triton's own message."""

import importlib.util
from pathlib import Path

import pytest
from google.protobuf import text_format

from inferlint import InferlintError
from inferlint.readers.triton.config import Port, Supplied, config_class, read_config
from tests.models import parse, write

FULL = r"""
name: "m"  # A comment.
platform: "onnxruntime_onnx"
version_policy: { specific: { versions: [1, 3] } }
max_batch_size: 16
input [
  { name: "a" 'b\303\251' data_type: TYPE_BF16 format: FORMAT_NONE
    dims: 1 reshape: { shape: [ ] } },
  { name: "r", data_type: 9, dims: [ -1 ], allow_ragged_batch: true }
]
output < name: "y"; data_type: TYPE_STRING; dims: -1 dims: 0x10 label_filename: "l.txt" >
batch_input [ { kind: BATCH_ELEMENT_COUNT target_name: "n" source_input: "r" } ]
batch_output [ { kind: BATCH_SCATTER_WITH_INPUT_SHAPE target_name: "y" source_input: "r" } ]
sequence_batching {
  oldest { max_candidate_sequences: 4 preferred_batch_size: [ 2, 4 ] }
  control_input [ { name: "go" control  # [
    [ { kind: CONTROL_SEQUENCE_START fp32_false_true: [0, 1] } ] } ]
  state [ { input_name: "h" output_name: "h2" data_type: TYPE_FP16 dims: [ -1 ]
            initial_state: { data_type: TYPE_FP16 dims: [ 1 ] zero_data: true name: "z" } } ]
}
instance_group [ { count: 2 kind: KIND_GPU gpus: [ 0, 1 ] profile: [ ] }, { kind: KIND_CPU } ]
model_warmup [ ]
response_cache { }
optimization { graph: { level: -1 } execution_accelerators { gpu_execution_accelerator : [ {
  name : "tensorrt" parameters { key: "precision_mode" value: "FP16" } } ] } }
parameters: [ { key: "k" value: { string_value: "a [}]" } } ]
cc_model_filenames [ { key: "8.0" value: "a100 [1].onnx" } ]
"""


@pytest.fixture(scope="session")
def real():
    """The generated module alone, since its package imports gRPC."""
    package = importlib.util.find_spec("tritonclient")
    path = Path(package.origin).parent / "grpc" / "model_config_pb2.py"
    spec = importlib.util.spec_from_file_location("model_config_pb2", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.ModelConfig


def test_every_field_is_one_of_tritons(real):
    pending = [(config_class().DESCRIPTOR, real.DESCRIPTOR)]
    for ours, theirs in pending:
        for field in ours.fields:
            twin = theirs.fields_by_name[field.name]
            for part in ("number", "type", "is_repeated"):
                assert getattr(field, part) == getattr(twin, part), field.full_name
            if field.enum_type:
                values = [[(v.name, v.number) for v in f.enum_type.values] for f in (field, twin)]
                assert values[0] == values[1]
            if field.message_type and field.message_type.name != "Other":
                pending.append((field.message_type, twin.message_type))
    assert len(pending) > 10


def test_no_list_of_messages_is_left_to_be_skipped(real):
    def undeclared(ours, theirs):
        for field in (field for field in theirs.fields if field.message_type):
            twin = ours and ours.fields_by_name.get(field.name)
            if field.is_repeated and not twin:
                yield field.full_name
            yield from undeclared(twin and twin.message_type, field.message_type)

    assert list(undeclared(config_class().DESCRIPTOR, real.DESCRIPTOR)) == []


@pytest.mark.parametrize("form", ["as typed", "as Triton prints it", "BOM and CRLF"])
def test_a_config_with_every_kind_of_syntax(real, project, form):
    text = {
        "as typed": FULL,
        "as Triton prints it": str(text_format.Parse(FULL, real())),
        "BOM and CRLF": "\ufeff" + FULL.replace("\n", "\r\n"),
    }[form]
    for version in "123":
        (project / version).mkdir()
    config = read_config(write("config.pbtxt", text))
    assert (config.name, config.max_batch_size) == ("m", 16)
    assert config.inputs == [
        Port("abé", "TYPE_BF16", (1,), ()),
        Port("r", "TYPE_INT64", (-1,), ragged=True),
    ]
    assert config.outputs == [Port("y", "TYPE_STRING", (-1, 16), ragged=True)]
    assert [each.name for each in config.supplied] == ["n", "go", "h"]
    assert config.kept == [Supplied("state", "h2", "TYPE_FP16")]
    assert config.filenames == ["model.onnx", "a100 [1].onnx"]
    assert config.versions == [Path("1"), Path("3")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('\ninput { name: "x" data_type: TYPE_FLOAT }', "2:30 .* no value named TYPE_FLOAT"),
        ("input { data_type: 99 }", "99"),
        ("max_batch_size: ${size}", "1:17"),
        ('input [ { name: "x" ', "cannot be read as a Triton config"),
        ("a {" * 5000, "cannot be read as a Triton config"),
        ("max_batch_size: 1".encode("utf-16"), "UTF-16"),
    ],
    ids=range(6),
)
def test_a_bad_config_is_refused_with_its_cause(project, content, cause):
    with pytest.raises(InferlintError, match=f"config.pbtxt: .*{cause}"):
        read_config(write("config.pbtxt", content))


def test_triton_reads_any_name_back_from_a_written_config(real, run):
    name = 'a" } output { name: "\\ \n\x1b[2J é ##[error] #'
    model = parse("net (float[batch] x) => (float[batch] y) { y = Relu (x) }")
    model.graph.input[0].name = model.graph.node[0].input[0] = name
    text = run("shapes", write("m.onnx", model), "--format", "triton").stdout
    config = text_format.Parse(text, real())
    assert [port.name for port in (*config.input, *config.output)] == [name, "y"]
    assert config.input[0].HasField("reshape")
    assert text.isascii()
    assert "\x1b" not in text
    assert "##[" not in text
