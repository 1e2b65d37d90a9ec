from inferlint.testing import OpInfo, Sample, rule_tests

DOMAIN = "ai.onnx.preview.training"
TWO = ["float32[2,3]", "float32[4]"]
MOMENTUM = {"alpha": 0.9, "beta": 0.1, "mode": "standard", "norm_coefficient": 0.0}


def like_the_xs(model, feeds):
    """No runtime has Gradient. By the spec, each gradient has the type of its tensor."""
    return list(feeds.values())[: len(model.graph.output)]


test_rules = rule_tests(
    *(
        OpInfo(
            name,
            domain=DOMAIN,
            samples=[
                Sample(0.1, 1, *TWO * kinds, outputs=2 * kinds - 2, **options),
                Sample(
                    0.1,
                    1,
                    *["float64[2,3]"] * (kinds - 1),
                    "float64[3]",
                    outputs=kinds - 1,
                    **options,
                ),
            ],
            errors=[
                Sample(0.1, 1, *(TWO * 2)[:kinds], outputs=kinds - 1, match="3 and 4", **options),
                Sample(0.1, 1, *TWO, outputs=1, match="inputs for each tensor", **options),
            ],
        )
        for name, kinds, options in (("Adagrad", 3, {}), ("Adam", 4, {}), ("Momentum", 3, MOMENTUM))
    ),
    OpInfo(
        "Gradient",
        domain=DOMAIN,
        samples=[Sample(*TWO, "int64[2]", xs=["x0", "x1"], zs=["x2"], y="x0", outputs=2)],
        errors=[Sample(*TWO, xs=["x0"], y="x0", runs=True, match="an input for each")],
        runtime=like_the_xs,
    ),
)
