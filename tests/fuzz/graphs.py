"""Random graphs. Each is built around one operator, with recipes and fragments on both sides."""

import random
from contextlib import suppress

import onnxruntime

from inferlint.signatures import signature_at
from tests.fuzz.builder import Builder, Refused
from tests.fuzz.fragments import FRAGMENTS, OPERATORS, OPSETS, operator_of
from tests.fuzz.grafts import attach, fresh, graft, offer_outputs
from tests.fuzz.recipes import RECIPES


def graph(seed, most_steps, sizes=()):
    """A builder, and its node of the seed's operator, or None if onnxruntime runs no call of it."""
    onnxruntime.set_seed(0)
    rng = random.Random(seed)
    operator = OPERATORS[seed % len(OPERATORS)]
    fragment, opsets = _running_call(rng, FRAGMENTS[operator])
    b, centre = Builder(rng, opsets, sizes), None
    grow(b, rng.randint(0, most_steps))
    count = len(b.nodes)
    try:
        nodes = graft(b, rng, fragment)
    except Refused:
        del b.nodes[count:]
    else:
        centre = next(node for node in nodes if operator_of(node) == operator)
        _attempt(b, offer_outputs, nodes)
    grow(b, rng.randint(0, most_steps))
    return b, centre


def grow(b, steps):
    for _ in range(steps):
        _attempt(b, _add_recipe if b.rng.random() < 0.7 else _add_fragment)


def add_refused_node(b):
    """End the graph in a node that fails at the builder's sizes, though it may run at others."""
    with suppress(Refused):
        for _ in range(5):
            _add_recipe(b, b.rng)


def _attempt(b, extend, *arguments):
    count = len(b.nodes)
    try:
        extend(b, b.rng, *arguments)
    except Refused:
        del b.nodes[count:]


def _add_recipe(b, rng):
    b.tensors.append(rng.choice(RECIPES)(b, rng, b.tensor()))


def _add_fragment(b, rng):
    fragment = rng.choice(FRAGMENTS[rng.choice(OPERATORS)])
    offer_outputs(b, rng, graft(b, rng, fragment))


def _running_call(rng, fragments):
    """One of the fragments, and opsets at which onnxruntime runs it, if there are any."""
    for fragment in rng.sample(fragments, len(fragments)):
        for opset in rng.sample(OPSETS[""], len(OPSETS[""])):
            opsets = {"": opset, "ai.onnx.ml": rng.choice(OPSETS["ai.onnx.ml"])}
            if _runs(rng, fragment, opsets):
                return fragment, opsets
    return fragment, opsets


def _runs(rng, fragment, opsets):
    if not all(signature_at(n.domain, n.op_type, opsets.get(n.domain, 1)) for n in fragment.nodes):
        return False
    try:
        attach(Builder(rng, opsets), rng, fragment, [fresh])
    except Refused:
        return False
    return True
