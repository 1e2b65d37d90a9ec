"""The prober, against a made-up runtime whose limits are known."""

import pytest

from scripts.targets import wording
from scripts.targets.document import document, shared
from scripts.targets.probed import Boundary
from scripts.targets.seeds import seeds
from scripts.targets.survey import Survey


def made_up(built):
    """It refuses float16, dilations, and a pool of more than two spatial axes."""
    attributes = built.step.operator.attributes
    if built.step.operands[0].type.dtype == "float16":
        return "no halves"
    if any(step != 1 for step in attributes.get("dilations", ())):
        return "no dilations"
    return "too many axes" if len(attributes["kernel_shape"]) > 2 else ""


@pytest.fixture(scope="module")
def learned():
    survey = Survey(made_up, seeds()["", "AveragePool"])
    survey.explore(effort=3)
    survey.challenge(Boundary(survey.trials).explains)
    boundary = Boundary(survey.trials)
    causes = [cause.safest for cause, _ in survey.causes(boundary.explains) if cause.lacks <= 0]
    limits = wording.limits(causes, [trial.traits for trial in survey.loaded])
    settings = {"unlisted": "supported"} | boundary.settings("unsupported")
    text = document(settings, [], shared({("", "AveragePool"): list(limits)}))
    return text.replace("format = 1\n", "")


@pytest.mark.parametrize(
    ("x", "attributes", "said"),
    [
        ("float[n,3,20,20]", "kernel_shape = [5, 5], dilations = [1, 1], ceil_mode = 1", None),
        ("double[1,3,20]", "kernel_shape = [5], pads = [1, 2]", None),
        ("float[1,3,20,20]", "kernel_shape = [5, 5], dilations = [1, 4]", "dilations to be all 1"),
        ("float[1,3,9,9,9]", "kernel_shape = [5, 5, 5]", "the rank of X to be 4 or less"),
        ("float16[1,3,20]", "kernel_shape = [5]", "float16"),
    ],
)
def test_the_limits_are_found_and_no_others(judge, learned, x, attributes, said):
    found = judge(learned, f"net ({x} x) => (y) {{ y = AveragePool <{attributes}> (x) }}")
    assert [said in d.message for d in found] == ([True] if said else [])
