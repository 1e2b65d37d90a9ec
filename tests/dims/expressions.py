"""Random expressions, each a function that works on dims and on plain ints alike."""

import operator

from hypothesis import strategies as st

from inferlint import dims

NAMES = ("a", "b", "c")
SYMBOLS = {name: dims.symbol(name, order=order) for order, name in enumerate(NAMES)}

SYMBOLIC = {
    "min": dims.minimum, "max": dims.maximum, "==": dims.equal, "!=": dims.unequal,
    "if": dims.select, "not": dims.negate,
}  # fmt: skip
PLAIN = {
    "min": min, "max": max, "==": operator.eq, "!=": operator.ne,
    "if": lambda test, a, b: a if test else b, "not": operator.not_,
}  # fmt: skip
SHARED = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv,
    "%": operator.mod, "<": operator.lt, ">=": operator.ge, "and": operator.and_,
    "or": operator.or_,
}  # fmt: skip


def build(tree, sizes=SYMBOLS):
    """With the default sizes a dim or condition; with ints, Python's own answer."""
    if not isinstance(tree, tuple):
        return sizes.get(tree, tree)
    functions = SHARED | (SYMBOLIC if sizes is SYMBOLS else PLAIN)
    return functions[tree[0]](*(build(child, sizes) for child in tree[1:]))


def pick(rng, names=NAMES, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(names) if rng.random() < 0.7 else rng.randint(-3, 9)
    a, b = pick(rng, names, depth - 1), pick(rng, names, depth - 1)
    op = rng.choice(["+", "+", "-", "*", "scale", "//", "//", "%", "min", "max", "if", "over"])
    if op in ("//", "%"):
        return op, a, rng.choice([2, 3, 4, 7, 8, -2])
    if op == "scale":
        return "*", a, rng.randint(-2, 6)
    if op == "over":
        return "//", a, ("+", rng.choice(names), 1)
    return (op, pick_condition(rng, names, depth - 1), a, b) if op == "if" else (op, a, b)


def pick_condition(rng, names=NAMES, depth=2):
    op = rng.choice(["==", "==", "!=", "<", ">=", ">=", *(["and", "or", "not"] if depth else [])])
    if op in ("and", "or", "not"):
        return op, *(pick_condition(rng, names, depth - 1) for _ in range(1 + (op != "not")))
    return op, pick(rng, names, depth), pick(rng, names, depth)


def points(rng, count=12):
    sizes = [0, 1, 1, 2, 3, 4, 5, 7, 8, 12, 31, 100]
    return [{name: rng.choice(sizes) for name in NAMES} for _ in range(count)]


randoms = st.randoms(use_true_random=True)
