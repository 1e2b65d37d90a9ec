import pytest

from inferlint import InferlintError
from inferlint.targets import SHIPPED, Interval
from inferlint.targets.catalog import OLDER
from inferlint.targets.load import load

ENTRY = 'format = 1\n[[kernels]]\noperators = ["Conv"]\n'
LIMIT = ENTRY.replace("kernels", "limits")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a target starts with `format = 1`"),
        ("format = 2\nnew-key = 1", "it has format 2, and this inferlint reads format 1"),
        ("format = true", "format: expected a whole number, not True"),
        ("format = ", "not valid TOML"),
        ("format = 1\nunlistd = 1", "unknown key 'unlistd'; did you mean 'unlisted'?"),
        ('format = 1\nunlisted = "falback"', "did you mean 'fallback'?"),
        ("format = 1\nexpands-functions = 1", "expected true or false"),
        ("format = 1\ntensors.max_rank = 1", "tensors: unknown key 'max_rank'; did you mean"),
        ("format = 1\n[kernels]", "expected [[kernels]] tables"),
        ("format = 1\n[[kernels]]", "entry 1: it needs the operators"),
        (ENTRY.replace('["Conv"]', '"Conv"'), "operators: expected a list"),
        (ENTRY.replace("Conv", "Convv"), "no such operator; did you mean 'Conv'?"),
        (ENTRY.replace("Conv", "FC"), "FC: ai.onnx has no such operator; give its `domain`"),
        (ENTRY + 'domain = "onnx"', "did you mean 'ai.onnx'?"),
        (ENTRY + 'dtypes = ["flaot32"]', "did you mean 'float32'?"),
        (ENTRY + 'dtypes = ["float32, int8"]', "unknown dtype 'float32, int8'"),
        (ENTRY + "dtypes = []", "one item or more"),
        (ENTRY + "min-rank = -1", "expected 0 or more"),
        (ENTRY + "min-rank = 3\nmax-rank = 2", "min-rank is 3, above max-rank, 2"),
        (ENTRY + 'types.X = ["float32"]', "unknown type variable 'X'; the choices are T"),
        (ENTRY + 'domain = "caffe2"\ntypes.T = ["float32"]', "use `dtypes`"),
        (ENTRY + "attributes.groups = [1]", "did you mean 'group'?"),
        (ENTRY + "attributes.group = [0.5]", "a string or a whole number"),
        ("format = 1\nmin-ir-version = 9\nmax-ir-version = 8", "min-ir-version is 9, above"),
        ('format = 1\ninclude = ["absent.toml"]', "absent.toml: No such file"),
        ('format = 1\ninclude = ["board.toml"]', "board.toml: unknown key 'format'"),
        ('format = 1\nchecked.how = "documented"', "checked: it needs the `source`"),
        ('format = 1\nchecked.source = "a page"', "checked: it needs `how`"),
        ('format = 1\nchecked.how = "mesured"', "did you mean 'measured'?"),
        ("format = 1\nversion = 1.2", "version: expected a string"),
        ('format = 1\nextends = "board.toml"', "extends: board.toml builds on itself"),
        ('format = 1\nhost = "./board.toml"', "host: ./board.toml builds on itself"),
        ('format = 1\nextends = "absent.toml"', "absent.toml: No such file"),
        ('format = 1\nextends = "ngrap"', "extends: unknown target 'ngrap'; did you mean"),
        ('format = 1\nremoves."ai.onnx" = ["Conv"]', "the target that it extends has no Conv"),
        ('format = 1\nlifts = ["a reason"]', "has no limit 'a reason'"),
        ('format = 1\nextends = "onnxruntime-cpu"\nmin-ir-version = 99', "is 99, above"),
        (LIMIT + 'needs = "True"\notherwise = "supported"', "unknown kind of support"),
        (LIMIT + 'needs = "constant(group)"', "'group' is not one input or output"),
        (LIMIT + 'needs = "static(inputs)"', "'inputs' is not one input or output"),
        ("format = 1\n[limits]", "expected [[limits]] tables"),
        (LIMIT, "limits: entry 1: it needs a condition"),
        (LIMIT + "needs = true", "needs: expected a string"),
        (LIMIT + 'needs = "X.rank <"', "is not a condition such as"),
        (LIMIT + 'needs = "X.rank"', "'X.rank' is not a condition"),
        (LIMIT + 'needs = "B is None"', "is not a condition"),
        (LIMIT + 'needs = "True"\nwhen = "groups > 1"', "Conv: when: unknown name 'groups'; did"),
        (LIMIT + 'needs = "X.__class__ == 1"', "unknown property '__class__'"),
        (LIMIT + 'needs = "open(1) == 1"', "unknown function 'open'"),
        (LIMIT + 'needs = "X == 1"', "say what of X is meant"),
        (LIMIT + 'needs = "pads.rank == 1"', "'pads' is not one input or output"),
        (LIMIT + 'needs = "inputs.rank == 1"', "'inputs' is not one input or output"),
        (LIMIT + "needs = \"X.dtype in ['float']\"", "unknown dtype 'float'"),
        (LIMIT + 'needs = "2 ** group > 1"', "is not a number, a string or a list"),
        (LIMIT + 'needs = "len(pads, 1) > 1"', "the wrong number of arguments"),
        (LIMIT + 'needs = "all(p > 0 for p.q in pads)"', "expected names after `for`"),
        (LIMIT + 'needs = "all(p > 0 for p in pads) and p > 0"', "unknown name 'p'"),
        (LIMIT + f'needs = "{"-" * 99}group > 1"', "nested too deeply"),
        (
            LIMIT.replace("Conv", "Squeeze") + 'max-opset = 12\nneeds = "axes.rank == 1"',
            "'axes' is not one input or output",
        ),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    path = tmp_path / "board.toml"
    path.write_text(text)
    with pytest.raises(InferlintError) as refusal:
        load(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("onnxruntime-cp", "did you mean 'onnxruntime-cpu'?"),
        ("tpu", "ideep, ngraph, onnxruntime-cpu"),
        ("onnxruntime-cpu@1.3", "has no version '1.3'; it has 1."),
        ("onnxruntime-cpu@", "has no version ''"),
        ("ngraph@1", "has no version '1'; leave the version out"),
        ("absent@1.2.toml", "absent@1.2.toml: No such file"),
        ("absent.toml", "absent.toml: No such file"),
        (3, "the name or the path of a target"),
    ],
)
def test_a_bad_name_is_refused(target, message):
    with pytest.raises(InferlintError) as refusal:
        load(target)
    assert message in str(refusal.value)


def test_a_file_from_windows_reads_the_same(tmp_path):
    path = tmp_path / "ngraph.toml"
    path.write_text((SHIPPED / path.name).read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load(path) == load(str(path)) == load("ngraph")
    assert [kernel.ranks for kernel in load(path).kernels["caffe2", "SpatialBN"]] == [Interval(2)]


@pytest.mark.parametrize(
    "path", [*SHIPPED.glob("*.toml"), *OLDER.glob("*.toml")], ids=lambda path: path.stem
)
def test_a_shipped_target_passes_the_checks_of_any_other_file(path):
    assert load(path) == load(path.stem)
