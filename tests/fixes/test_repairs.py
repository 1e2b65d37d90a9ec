"""The fixes that findings carry. A safe one keeps the outputs of the model that was meant."""

import numpy as np
import pytest

from inferlint import InferlintError, analyze, fix
from tests.fixes.kit import assert_close, checked, model_of, noise, outputs

X = np.array([[1.5, 0.25, -2.5, -1], [-3, 2, -0.5, -1.25]], "float32")
IN = "g (float[2, 4] x) =>"
MASK = """g (float[2, 4] x) => (float[2, 4] y) <float zero = {0}, float big = {-1e9}> {
    neg = Less (x, zero) m = Cast <to = 10> (neg) k = Cast <to = 10> (big) bias = Mul (m, k)
    f = Cast <to = 1> (bias) y = Softmax (f) }"""
MASKED = np.array([[0.5, 0.5, 0, 0], [0, 1, 0, 0]])

SAFE = {
    "order": (f"{IN} (float[2, 4] y) {{ y = Neg (a) a = Abs (x) }}", -abs(X)),
    "names": (f"{IN} (float[2, 4] y) {{ [n] a = Abs (x) [n] y = Neg (a) }}", -abs(X)),
    "an import": (
        f"{IN} (float[2, 4] y) {{ y = com.microsoft.QuickGelu <alpha = 0.0> (x) }}", X / 2,
    ),
    "an outer value": (
        f"""{IN} (float[2, 4] y) <float zero = {{0}}> {{ s = ReduceMax <keepdims = 0> (x)
        c = Greater (s, zero) a = Abs (x) y = If (c) <then_branch = t () => (a) {{}},
        else_branch = e () => (b) {{ b = Neg (x) }}> }}""",
        abs(X),
    ),
    "a declaration": (f"{IN} (float[2, 5] y) {{ y = Neg (x) }}", -X),
    "a Cast, by its declaration": (
        f"{IN} (float16[2, 4] y) {{ i = Cast <to = 7> (x) y = Cast <to = 1> (i) }}",
        np.trunc(X).astype("float16"),
    ),
    "a Cast, by its reader": (
        f"""{IN} (float16[2, 4] y) {{ i = Cast <to = 7> (x) f = Cast <to = 1> (i) a = Abs (f)
        h = Cast <to = 10> (i) y = Add (a, h) }}""",
        (abs(np.trunc(X)) + np.trunc(X)).astype("float16"),
    ),
    "a mask": (MASK, MASKED.astype("float32")),
}  # fmt: skip


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_fix_gives_what_was_meant(name):
    text, wanted = SAFE[name]
    model = model_of(text)
    assert "safe" in [found.fix for found in analyze(model).diagnostics]
    fixed = checked(fix(model))
    (got,) = outputs(fixed, x=X)
    assert got.dtype == wanted.dtype
    assert_close([got], [wanted])
    assert not [found for found in analyze(fixed).diagnostics if found.severity != "note"]


def test_a_clean_model_is_left_as_it_is():
    model = model_of(f"{IN} (float[2, 4] y) {{ unused = Abs (x) y = Neg (x) }}", spare=(3,))
    repair = fix(model)
    assert (repair.changes, repair.to_proto()) == ((), model)


def test_a_cast_to_an_output_of_float32_is_meant():
    text = f"""{IN} (float[2, 4] y, float16[2, 4] z) <float16[2, 4] y> {{
        h = Cast <to = 10> (x) y = Cast <to = 1> (h) z = Cast <to = 1> (x) }}"""
    assert [y.dtype.name for y in outputs(checked(fix(model_of(text))), x=X)] == [
        "float32",
        "float16",
    ]


def test_stale_declarations_of_float16_do_not_narrow_a_model():
    text = f"""{IN} (float[2, 4] y) <float16[2, 4] f> {{
        i = Cast <to = 7> (x) f = Cast <to = 1> (i) y = Add (f, x) }}"""
    assert_close(outputs(checked(fix(model_of(text))), x=X), [np.trunc(X) + X])


def test_a_baked_batch_is_not_hidden_by_a_declaration():
    text = """g (float[batch, 4] x) => (float[batch, ?] y) <int64[2] to = {1, -1}> {
        y = Reshape (x, to) }"""
    model = model_of(text)
    stale = next(found for found in analyze(model).diagnostics if found.code == "stale-declaration")
    assert "taken the place of the batch" in stale.help
    assert_close(outputs(checked(fix(model)), x=X), [X])


@pytest.mark.parametrize(
    ("nodes", "wanted"),
    [
        ("y = Dropout (x, half, yes)", X),
        ("y, m, v = BatchNormalization <training_mode = 1, epsilon = 0.0> (x, k, k, k, k)", X),
    ],
)
def test_training_is_turned_off_only_on_request(nodes, wanted):
    constants = "float half = {0.5}, bool yes = {1}, float[4] k = {1, 1, 1, 1}"
    model = model_of(f"{IN} (float[2, 4] y) <{constants}> {{ {nodes} }}")
    assert [found.fix for found in analyze(model).diagnostics] == ["unsafe"]
    assert not fix(model).changes
    assert_close(outputs(checked(fix(model, unsafe=True)), x=X), [wanted])


def test_the_ir_version_is_stamped_for_a_target():
    model = model_of(f"{IN} (float[2, 4] y) {{ y = Neg (x) }}")
    model.ir_version = 99
    assert not fix(model).changes
    assert_close(outputs(fix(model, target="onnxruntime-cpu").to_proto(), x=X), [-X])


@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize("stride", [1, 2])
def test_dilated_same_padding_is_written_out(mode, stride):
    def conv(dilation, weights):
        call = f'Conv <auto_pad = "{mode}", dilations = [{dilation}], strides = [{stride}]> (x, w)'
        stored = f"float[1, 1, {len(weights)}] w = {{{str(weights)[1:-1]}}}"
        return model_of(f"g (float[1, 1, 8] x) => (y) <{stored}> {{ y = {call} }}")

    fixed, x = fix(conv(3, [2, 5]), target="onnxruntime-cpu").to_proto(), noise(1, 1, 8)
    assert_close(outputs(fixed, x=x), outputs(conv(1, [2, 0, 0, 5]), x=x))


def test_an_error_with_no_fix_is_a_refusal():
    with pytest.raises(InferlintError, match="cannot be repaired\n  m: MatMul needs"):
        fix(model_of(f"{IN} (y) {{ [m] y = MatMul (x, x) }}"))
