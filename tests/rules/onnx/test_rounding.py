"""Sizes that are computed in floating point, against NumPy and onnxruntime."""

import random

import numpy as np
import pytest

from inferlint import analyze
from inferlint.dims import bounds, substitute, symbol, symbols_of
from inferlint_rules.families import arithmetic
from tests.runtime import contradictions, evaluate, parse, run

CONSTANTS = [1, 2, 3, 7, 32, 100, 0.5, 0.25, 1.5, 0.1, 0.3, 0.6, 0.7, 0.9, 2.1, 1 / 3, 0.01, 2**0.5]
STEPS = {
    arithmetic.add: np.add,
    arithmetic.subtract: np.subtract,
    arithmetic.multiply: np.multiply,
    arithmetic.divide: np.divide,
    arithmetic.least: np.minimum,
    arithmetic.greatest: np.maximum,
}
ENDS = {arithmetic.floor: np.floor, arithmetic.ceil: np.ceil, arithmetic.nearest: np.rint}
N, M = symbol("n", lo=1), symbol("m", order=1, lo=1)


def computation(rng, dtype, sizes, depth):
    """A random float, as it is folded and as NumPy has it at each of the sizes."""
    if depth == 0:
        name = rng.choice("nnm")
        return {"n": N, "m": M}[name], sizes[name].astype(dtype)
    constant = np.dtype(dtype).type(rng.choice(CONSTANTS))
    other = (
        (float(constant), constant)
        if rng.random() < 0.7
        else computation(rng, dtype, sizes, rng.randrange(depth))
    )
    operands = [computation(rng, dtype, sizes, depth - 1), other]
    (a, x), (b, y) = operands if rng.random() < 0.8 else operands[::-1]
    fold = rng.choice([*STEPS, arithmetic.multiply, arithmetic.divide])
    return arithmetic.evaluate(fold, dtype, a, b), STEPS[fold](x, y)


@pytest.mark.parametrize("seed", range(4))
def test_a_rounded_size_is_exact_or_within_its_bounds(seed):
    rng, exact = random.Random(seed), 0
    sizes = {name: np.array([rng.randint(1, top) for top in (12, 60, 400) * 12]) for name in "nm"}
    for _ in range(150):
        dtype = rng.choice(["float32", "float32", "float64"])
        with np.errstate(all="ignore"):
            folded, real = computation(rng, dtype, sizes, rng.randint(1, 3))
        end = rng.choice([*ENDS, None])
        whole = arithmetic.evaluate(end, dtype, folded) if end else folded
        size = arithmetic.evaluate(arithmetic.converted, dtype, whole, "int64")
        if size is None:
            continue
        exact += symbols_of(size) <= N.symbols | M.symbols
        for n, m, truth in zip(*sizes.values(), ENDS.get(end, np.trunc)(real), strict=True):
            if abs(truth) < 2**22:
                least, most = bounds(substitute(size, {"n": int(n), "m": int(m)}))
                assert least <= truth <= most, (folded, size, n, m)
    assert exact > 50


def sized(nodes, constants):
    """A net that makes `y` as long as the float `r`, which it computes from the floats n and m."""
    return parse(f"""g (float[n] x, float[m] z) => (float[] y) <{constants}> {{
        sn = Shape (x) sm = Shape (z) n = Cast <to = 1> (sn) m = Cast <to = 1> (sm)
        {nodes} k = Cast <to = 7> (r) y = ConstantOfShape (k) }}""")


CASES = {
    "half": ("r = Mul (n, a)", 0.5, "n // 2"),
    "a third, rounded up": ("q = Div (n, a) r = Ceil (q)", 3, "(n + 2) // 3"),
    "a quotient of sizes": ("r = Div (n, m)", 0, "n // m"),
    "a constant that errs upwards": ("r = Mul (n, a)", 0.6, "(3 * n) // 5"),
    "and rounded up": ("p = Mul (n, a) r = Ceil (p)", 0.6, "u1"),
    "a constant that errs downwards": ("r = Mul (n, a)", 2.1, "u1"),
    "a constant that is no simple fraction": ("r = Mul (n, a)", 0.70710678, "u1"),
    "a factor that cancels": ("q = Div (n, m) r = Mul (q, m)", 0, "u1"),
    "never near a whole number": ("p = Add (n, a) q = Div (p, m) r = Mul (q, m)", 0.1, "n"),
    "a choice by a rounded float": (
        "p = Mul (n, a) l = Less (p, m) r = Where (l, n, m)",
        0.6,
        "u1",
    ),
    "a power of two": (
        "l = Log (n) k2 = Log (a) q = Div (l, k2) e = Ceil (q) r = Pow (a, e)",
        2,
        "u1",
    ),
    "float16": ("r = Cast <to = 10> (n)", 0, "u1"),
    "a power": ("r = Pow (n, a)", 0.3, "u1"),
}


@pytest.mark.parametrize(("nodes", "constant", "size"), CASES.values(), ids=CASES)
def test_only_what_rounding_decides_is_a_symbol(nodes, constant, size):
    model = sized(nodes, f"float a = {{{constant}}}")
    report = analyze(model)
    report.assert_inferred()
    assert report.values["y"].shape == (size,)
    for n, m in ((1, 41), (30, 7), (50, 30), (13, 11)):
        sizes = {"n": n, "m": m}
        assert list(contradictions(report, sizes, run(model, report, sizes))) == []


def test_the_same_computation_gives_the_same_symbol():
    twice = """p = Mul (n, a) r = Ceil (p) q = Mul (n, a) s = Ceil (q) j = Cast <to = 7> (s)
        again = ConstantOfShape (j)"""
    report = analyze(sized(twice, "float a = {0.6}"))
    assert report.values["y"].shape == report.values["again"].shape == ("u1",)


def test_a_rounded_size_still_bounds_the_input():
    report = analyze(
        parse("""g (float[n] x, float[1,31] w) => (float[] y) <float a = {0.6}> {
        s = Shape (x) f = Cast <to = 1> (s) p = Mul (f, a) r = Ceil (p) k = Cast <to = 7> (r)
        t = ConstantOfShape (k) y = MatMul (w, t) }""")
    )
    admitted = [n for n in range(99) if all(evaluate(c.expr, {"n": n}) for c in report.constraints)]
    assert {50, 51} <= set(admitted) <= {49, 50, 51}


def test_a_multiple_of_an_unknown_float_may_be_any_size():
    model = parse("""g (float[n] x, float[1,15] w) => (float[] y)
        <float a = {0.3}, float b = {10}> {
        s = Shape (x) f = Cast <to = 1> (s) p = Pow (f, a) r = Mul (p, b) k = Cast <to = 7> (r)
        t = ConstantOfShape (k) y = MatMul (w, t) }""")
    report = analyze(model)
    assert list(contradictions(report, {"n": 4}, run(model, report, {"n": 4}))) == []


@pytest.mark.parametrize("step", [0.01, 0.1, 0.3, 0.5, 0.7, 3])
def test_a_float_range_has_the_length_that_onnxruntime_counts(step):
    model = parse(f"""g (float[n] x) => (float[] y) <float a = {{0.1}}, float d = {{{step}}}> {{
        s = Size (x) f = Cast <to = 1> (s) y = Range (a, f, d) }}""")
    report = analyze(model)
    for n in (0, 1, 3, 7, 21, 50):
        assert evaluate(report.values["y"].shape[0], {"n": n}) == len(
            run(model, report, {"n": n})["y"]
        )
