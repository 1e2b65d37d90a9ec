from inferlint.testing import Sample, rule_tests
from tests.rules.microsoft.samples import Op, f32

GROUPED, FLAT = f32(2, 3, 4, 5), f32(2, 3, 20)

test_rules = rule_tests(
    Op(
        "BranchwiseRMSNorm",
        [Sample(GROUPED, f32(20)), Sample(FLAT, f32(4, 5), num_branches=4)],
        [Sample(GROUPED, f32(4), match="scale")],
    ),
    Op(
        "HyperConnectionPreMix",
        [Sample(GROUPED, f32(2, 3, 4)), Sample(FLAT, FLAT, num_branches=4)],
        [Sample(FLAT, FLAT, num_branches=3, match="3 branches")],
    ),
    Op(
        "HyperConnectionPostMix",
        [
            Sample(GROUPED, f32(2, 3, 5), f32(2, 3, 4, 1), f32(2, 3, 4, 4)),
            Sample(FLAT, f32(2, 3, 5), GROUPED, num_branches=4),
        ],
    ),
    Op("EngramGate", [Sample(GROUPED, GROUPED, f32(2, 3, 5), *[f32(4, 5)] * 3, outputs=2)]),
)
