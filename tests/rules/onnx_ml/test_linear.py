from functools import partial

from inferlint.testing import OpInfo, Sample, rule_tests

Op = partial(OpInfo, domain="ai.onnx.ml")


def ones(count):
    return [1.0] * count


def linear(x, sets, labels, **options):
    """A classifier over 3 features."""
    key = "classlabels_strings" if isinstance(labels[0], str) else "classlabels_ints"
    attributes = {"coefficients": ones(3 * sets), "intercepts": ones(sets), key: labels}
    return Sample(x, outputs=2, **attributes | options)


def svm(x, classes, **options):
    """A classifier over 3 features, with 2 support vectors for each class."""
    attributes = {
        "classlabels_ints": list(range(classes)),
        "coefficients": ones(2 * classes * (classes - 1)),
        "kernel_params": ones(3),
        "rho": ones(classes * (classes - 1) // 2),
        "support_vectors": ones(6 * classes),
        "vectors_per_class": [2] * classes,
    }
    given = {name: value for name, value in (attributes | options).items() if value}
    return Sample(x, outputs=2, **given)


regress = partial(Sample, rho=[0.0], kernel_params=ones(3))

test_rules = rule_tests(
    Op(
        "LinearRegressor",
        samples=[
            Sample("float32[5,3]", coefficients=ones(6), intercepts=ones(2), targets=2),
            Sample("float32[3]", coefficients=ones(3)),
            Sample("float32[5,2]", coefficients=ones(3), warning="2 coefficients"),
            Sample(
                "float32[5,3]", coefficients=ones(3), intercepts=ones(2), warning="1 intercepts"
            ),
        ],
        errors=[
            Sample("float32[5,4]", coefficients=ones(3), match="4 features of X, but has 3"),
            Sample("float32[5,3]", coefficients=ones(3), targets=2, match="6 coefficients"),
            Sample("float32[2,5,3]", coefficients=ones(3), match="rank 1 or 2"),
        ],
    ),
    Op(
        "LinearClassifier",
        samples=[
            linear("float32[5,3]", 4, ["a", "b", "c", "d"]),
            linear("int64[3]", 2, [0, 1]),
            linear("float32[5,3]", 1, [0, 1], post_transform="LOGISTIC"),
            linear("float32[5,3]", 2, [0, 1, 2], warning="3 intercepts"),
        ],
        errors=[
            linear("float32[5,4]", 2, [0, 1], match="8 coefficients for the 4 features"),
            linear("float32[5,3]", 3, [0, 1], match="2 intercepts"),
        ],
    ),
    Op(
        "SVMRegressor",
        samples=[
            regress("float32[5,3]", coefficients=ones(3)),
            regress("float32[3]", coefficients=ones(2), n_supports=2, support_vectors=ones(6)),
            regress(
                "float32[3]",
                coefficients=ones(3),
                n_supports=2,
                support_vectors=ones(6),
                warning="2 coefficients",
            ),
        ],
        errors=[regress("float32[5,4]", coefficients=ones(3), match="feature count")],
    ),
    Op(
        "SVMClassifier",
        samples=[
            svm("float32[5,3]", 2),
            svm("float32[5,3]", 4, kernel_type="RBF"),
            svm("float32[3]", 4, prob_a=ones(6), prob_b=ones(6)),
            svm("float32[5,3]", 4, vectors_per_class=(), support_vectors=(), coefficients=ones(12)),
            svm("float32[5,3]", 2, rho=ones(2), warning="1 rho"),
        ],
        errors=[
            svm("float32[5,4]", 2, match="feature count of X to be 3"),
            svm("float32[5,3]", 4, rho=ones(4), match="6 rho"),
            svm("float32[5,3]", 2, prob_a=ones(1), match="prob_b"),
            svm("float32[5,3]", 2, kernel_params=ones(2), match="3 kernel_params"),
            svm("float32[5,3]", 2, vectors_per_class=[5, -1], match="0 or more"),
        ],
    ),
)
