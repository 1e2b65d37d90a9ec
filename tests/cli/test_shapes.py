import json

import inferlint
from tests.models import AT_MOST_512, FAULTY, ROOT, parse, write


def test_the_table_has_the_contract_under_it(run):
    result = run("shapes", write("m.onnx", parse(AT_MOST_512)))
    assert result.output.splitlines() == [
        "Inputs",
        "  x          float32[seq]",
        "  table      float32[512]",
        "",
        "Values",
        "  start      int64[1]",
        "  end        int64[1]",
        "  positions  float32[seq]",
        "  y          float32[seq]",
        "",
        "Outputs",
        "  y          float32[seq]",
        "",
        "The model runs only if",
        "  seq <= 512  needed by add",
    ]


def test_json_is_the_report(run):
    example = ROOT / "examples" / "unet.onnxtxt"
    result = run("shapes", example, "--format", "json", "--dim", "height=8", "--dim", "width=12")
    expected = inferlint.analyze(example, dims={"height": 8, "width": 12}).to_dict()
    assert json.loads(result.stdout) == expected
    assert expected["values"]["quartered"]["shape"] == ["batch", 16, 2, 3]


def test_faults_go_to_stderr(run):
    result = run("shapes", write("m.onnx", parse(FAULTY)))
    assert "y  unknown" in result.stdout
    assert "error[shape-mismatch]" in result.stderr
    assert result.exit_code == 1


def test_the_interface_leaves_out_the_values(run):
    result = run("shapes", write("m.onnx", parse(AT_MOST_512)), "--interface")
    titles = [line for line in result.output.splitlines() if line[:1].isalpha()]
    assert titles == ["Inputs", "Outputs", "The model runs only if"]
