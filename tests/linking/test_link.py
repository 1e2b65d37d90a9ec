import json
import re
import shlex

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

from inferlint import InferlintError, link
from inferlint.cli.group import cli
from tests.models import ROOT
from tests.runtime import parse, session

ENCODER, DECODER = (ROOT / "examples" / f"{name}.onnxtxt" for name in ("encoder", "decoder"))


def passes(type_, name="x", output="y"):
    return parse(f"g ({type_} {name}) => ({output}) {{ {output} = Identity ({name}) }}")


def at_most_six():
    return parse("""g (float[n] y) => (z) <float[6] table = {1,2,3,4,5,6}, int64 a = {0},
        int64 b = {1}> { n = Size (y) i = Range (a, n, b) [rows] z = Gather (table, i) }""")


def ends(found):
    return [(wire.output, wire.input) for wire in found.wires]


def test_an_output_feeds_the_input_of_its_name():
    found = link(ENCODER, DECODER)
    assert found.fits
    assert found.wires == [
        ("encoder:memory", "float32[frames, 4]", "decoder:memory", "float32[n, 4]", None)
    ]


@pytest.mark.parametrize(
    ("given", "taken", "problem"),
    [
        ("float[n, 384]", "float[m, 32]", "axis 1 is 384, but must be 32"),
        ("float[n]", "float16[n]", "it is float32, but must be float16"),
        ("float[n]", "float[n, 1]", "it has rank 1, but must have rank 2"),
        ("float[2, 3]", "float[m, m]", "axis 1 is 3, but must be m = 2"),
        ("float[]", "float[n]", "the output was not inferred"),
        ("float[n, 3]", "float[5, m]", None),
        ("float[n, 3]", "optional(float[m, 3])", None),
        ("seq(float[3])", "seq(float[4])", "axis 0 is 3, but must be 4"),
    ],
)
def test_types_that_meet(given, taken, problem):
    found = link(passes(given), passes(taken, "y", "z"))
    assert [wire.problem for wire in found.wires] == [problem]
    assert found.fits == (problem is None)


def test_a_size_must_meet_the_contract_of_the_model_that_takes_it():
    (wire,) = link(passes("float[7]"), at_most_six()).wires
    assert wire.problem == "axis 0 is 7, but must be n (n <= 6 for 2:rows)"


def test_the_joint_contract_is_on_the_sizes_that_a_caller_chooses():
    doubles = parse("g (float[n] x) => (y) { y = Concat <axis = 0> (x, x) }")
    assert [c.expr for c in link(doubles, at_most_six()).constraints] == ["n <= 3"]
    for n, fits in ((3, True), (4, False)):
        assert link(doubles, at_most_six(), inputs={"x": f"float32[{n}]"}).fits == fits


def test_sizes_that_agree_only_when_empty_do_not_fit():
    uneven = parse("g (float[n, n] x) => (y) { y = Concat <axis = 0> (x, x) }")
    assert not link(uneven, passes("float[m, m]", "y", "z")).fits


def test_a_size_that_the_data_decides_gets_a_note():
    finds = parse("g (float[n] x) => (y) { y = NonZero (x) }")
    found = link(finds, passes("int64[1, 3]", "y", "z"))
    assert found.notes == ["axis 1 of 2:y must be 3, which only the data decides"]


def test_a_loop_runs_as_often_as_it_says():
    loop = link(DECODER, wires=["present=cache"]).loop
    assert loop.next == {"past": "past + seq"}
    assert loop.limits == [("past + seq <= 16", "look_up")]
    model = onnx.parser.parse_model(DECODER.read_text())
    model.graph.output.add(name="places")
    rows = {"memory": 1, "positions": 16, "tokens": loop.start["seq"], "cache": loop.start["past"]}
    feeds = {name: np.ones((count, 4), "float32") for name, count in rows.items()}
    decoder = session(model)
    for _ in range(loop.runs):
        feeds["cache"] = decoder.run(None, feeds)[1]
    with pytest.raises(Exception, match="out of data bounds"):
        decoder.run(None, feeds)


def test_a_first_step_uses_some_of_the_room():
    first = passes("float[5, 4]", "x", "cache")
    assert link(first, DECODER, wires=["present=cache"]).loop.runs == 11


def test_a_loop_through_two_models():
    grows = parse(
        "g (float[k] x) => (y) <float[2] more = {1, 1}> { y = Concat <axis = 0> (x, more) }"
    )
    loop = link(grows, at_most_six(), wires=["z=x"]).loop
    assert (loop.next, loop.runs, loop.start) == ({"k": "k + 2"}, 3, {"k": 0})


def test_a_static_cache_cannot_take_what_it_gives():
    found = link(DECODER, wires=["present=cache"], dims={"past": 4, "seq": 1})
    assert [wire.problem for wire in found.wires] == ["axis 0 is 5, but must be 4"]


def test_a_loop_that_cannot_run_twice():
    found = link(DECODER, wires=["present=cache"], dims={"seq": 9})
    assert found.problems == ["what one run of the loop gives, the next cannot take"]


def test_a_model_with_errors_does_not_fit():
    broken = parse("g (float[2] x, float[3] w) => (y) { y = Neg (x) bad = Add (x, w) }")
    assert link(broken, passes("float[2]", "y", "z")).problems == ["1 has errors of its own"]


def test_patterns_and_models():
    def step():
        return parse("""g (float[n] past_k, float[n] past_v) => (present_k, present_v) {
            present_k = Neg (past_k) present_v = Neg (past_v) }""")

    assert ends(link(step(), step(), wires=["present_*=past_*"])) == [
        ("1:present_k", "2:past_k"),
        ("1:present_v", "2:past_v"),
        ("2:present_k", "2:past_k"),
        ("2:present_v", "2:past_v"),
    ]
    assert ends(link(step(), step(), wires="2:present_k=1:past_v")) == [("2:present_k", "1:past_v")]
    with pytest.raises(InferlintError, match="both 'present_k' and 'present_v' are wired to"):
        link(step(), wires=["present_*=past_k"])


@pytest.mark.parametrize(
    ("wires", "message"),
    [
        ([], "no output has the name of a later model's input"),
        (["present"], "not of the form OUT=IN"),
        (["presnt=cache"], "no model has an output 'presnt'; did you mean 'present'"),
        (["present=cach"], "no model has an input 'cach'; did you mean 'cache'"),
        (["present=c*"], "as many"),
    ],
)
def test_a_bad_wire_is_refused(wires, message):
    with pytest.raises(InferlintError, match=message):
        link(DECODER, wires=wires)


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--input", "weight=float32[8,5]"], 1)])
def test_the_command(flags, status):
    arguments = ["link", str(ENCODER), str(DECODER), "--no-config", "--format", "json", *flags]
    result = CliRunner().invoke(cli, arguments)
    assert (result.exit_code, json.loads(result.output)["fits"]) == (status, not status)


def test_the_page_shows_what_is_printed(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "link.md").read_text("utf-8")
    session, script = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    command, _, shown = session.partition("\n")
    assert CliRunner().invoke(cli, shlex.split(command)[2:]).output == shown
    exec(script, {})
