"""Whatever is done to the structure of a model, no rule crashes and no exception gets out.

The long mode is `python -m tests.fuzz.test_mutation FIRST_SEED COUNT [MODEL]...`.
"""

import random
import sys
from functools import cache

import onnx
import pytest
from onnx import AttributeProto, helper

from inferlint import InferlintError, analyze, signatures
from tests.engine.test_control_flow import LOCAL, VALID
from tests.models import ROOT
from tests.runtime import parse

NUMBERS = (-(2**63), -7, -2, -1, 0, 1, 2, 3, 9, 2**31, 2**63 - 1)
DOMAINS = ("", "", "", "com.microsoft", "ai.onnx.ml")


@cache
def corpus():
    files = [*sorted(ROOT.glob("fixtures/*.onnxtxt")), ROOT / "examples/unet.onnxtxt"]
    texts = [onnx.parser.parse_model(file.read_text("utf-8")) for file in files]
    return [*texts, *(parse(text, more=LOCAL) for text, _ in VALID.values())]


def bodies(holder):
    yield holder
    for attribute in (a for node in holder.node for a in node.attribute if a.HasField("g")):
        yield from bodies(attribute.g)


def some_attribute(rng, name, kind=None):
    numbers = rng.choices(NUMBERS, k=rng.randint(1, 5))
    values = {
        "INT": numbers[0],
        "INTS": numbers,
        "FLOAT": rng.choice([0.0, -1.5, 2.0, float("nan"), float("inf")]),
        "FLOATS": [float(number) for number in numbers],
        "STRING": rng.choice(["", "constant", "linear", "ij,j->i"]),
        "STRINGS": ["a", "Tanh"],
        "TENSOR": helper.make_tensor("t", rng.choice([1, 7]), [len(numbers)], numbers),
        "GRAPH": helper.make_graph([], "empty", [], []),
    }
    return helper.make_attribute(name, values.get(kind, rng.choice(list(values.values()))))


def other_operator(rng, model, node):
    """With the inputs and the attributes that it needs, so that its rule is reached."""
    node.domain = rng.choice(DOMAINS)
    node.op_type = rng.choice(signatures.operators(node.domain))
    signature = rng.choice(signatures.history(node.domain, node.op_type))
    if node.domain and node.domain not in [opset.domain for opset in model.opset_import]:
        model.opset_import.add(domain=node.domain, version=signature.since)
    least, most = signature.input_count
    pool = [*node.input, *(each.name for each in model.graph.input)] or [""]
    node.input[:] = rng.choices(pool, k=rng.randint(least, min(most, least + 3)))
    del node.attribute[:]
    for name, attribute in signature.attributes.items():
        if attribute.required or rng.random() < 0.3:
            node.attribute.append(some_attribute(rng, name, attribute.kind))


def other_attribute(rng, _model, node):
    if node.attribute:
        old = rng.choice(node.attribute)
        kind = rng.choice([AttributeProto.AttributeType.Name(old.type), None])
        old.CopyFrom(some_attribute(rng, old.name, kind))


def reference(rng, _model, node):
    if node.attribute:
        rng.choice(node.attribute).ref_attr_name = rng.choice(["along", "absent"])


def other_wiring(rng, model, node):
    names = ["", *(name for each in model.graph.node for name in (*each.input, *each.output))]
    side = rng.choice([node.input, node.input, node.output])
    start = rng.randint(0, len(side))
    side[:] = [*side[:start], *rng.choices(names, k=rng.randint(0, 2)), *side[start + 1 :]]


def other_opset(rng, model, _node):
    rng.choice(model.opset_import).version = rng.choice([-1, 0, 1, 6, 9, 11, 13, 18, 23, 99])


def other_input(rng, model, _node):
    if model.graph.input:
        shape = rng.choices([0, 1, 2, "n", None], k=rng.randint(0, 4))
        type_ = helper.make_tensor_type_proto(
            rng.choice([0, 1, 1, 7, 8, 9]), rng.choice([shape, None])
        )
        for wrap in rng.choices(
            [helper.make_sequence_type_proto, helper.make_optional_type_proto],
            k=rng.choice([0, 0, 1, 2]),
        ):
            type_ = wrap(type_)
        rng.choice(model.graph.input).type.CopyFrom(type_)


def other_constant(rng, model, node):
    constants = [*model.graph.initializer, *(a.t for a in node.attribute if a.HasField("t"))]
    if constants:
        old = rng.choice(constants)
        new = some_attribute(rng, "", "TENSOR").t
        new.name, new.data_type = old.name, rng.choice([new.data_type] * 4 + [0, 99])
        old.CopyFrom(new)


MUTATIONS = (
    other_operator, other_operator, other_attribute, other_attribute, reference, other_wiring,
    other_opset, other_input, other_constant,
)  # fmt: skip


def crashes(seed, models):
    rng, model = random.Random(seed), onnx.ModelProto()
    model.CopyFrom(rng.choice(models))
    for mutate in rng.choices(MUTATIONS, k=rng.randint(1, 3)):
        holders = (model.graph, *model.functions)
        nodes = [node for holder in holders for body in bodies(holder) for node in body.node]
        mutate(rng, model, rng.choice(nodes))
    try:
        report = analyze(model, target=rng.choice([None, None, "onnxruntime-cpu"]))
    except InferlintError:
        return []
    report.to_dict()
    return [found.message for found in report.diagnostics if found.code == "rule-crashed"]


@pytest.mark.parametrize("first", range(0, 1000, 250))
def test_no_rule_crashes(first):
    assert {seed: c for seed in range(first, first + 250) if (c := crashes(seed, corpus()))} == {}


def main(first, count, *files):
    models = [onnx.load(file, load_external_data=False) for file in files] or corpus()
    failures = 0
    for seed in range(int(first), int(first) + int(count)):
        try:
            problems = crashes(seed, [model for model in models if model.graph.node])
        except Exception as error:
            problems = [repr(error)]
        for problem in problems[:1]:
            print(f"seed {seed}: {problem}", flush=True)
            failures += 1
    print(f"{count} mutants, {failures} crashes")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
