from tests.rules.caffe2.kit import Call, table

test_quantile = table(
    Call("Quantile", "float32[4,5]", quantile=0.5, gives="float32[1]"),
    Call(
        "Quantile",
        "float64[4,5]",
        "float64[3]",
        "float64[]",
        "float64[0]",
        quantile=1.0,
        gives="float64[1]",
    ),
    Call("Quantile", "float32[4]", "float64[3]", quantile=0.5, error="float32"),
    Call("Quantile", "int32[4]", quantile=0.5, error="float32 or float64"),
    Call("Quantile", "float32[0]", quantile=0.5, error="at least one element"),
    Call("Quantile", "float32[4]", quantile=1.5, error="from 0 to 1"),
    Call("Quantile", "float32[4]", error="quantile"),
)

test_summaries = table(
    Call("Histogram", "float32[4,5]", "float32[2]", bin_edges=[0.0, 1.0, 2.0], gives="int64[2]"),
    Call("Histogram", "float32[4]", bin_edges=[1.0, 1.0], error="rising"),
    Call("SelfBinningHistogram", "float64[9]", num_bins=3, gives=["float64[4]", "int64[4]"]),
    Call("AccumulateHistogram", "float32[9]", num_buckets=3, gives=["int64[5]", "int64[5]"]),
    Call("Summarize", "float32[2,3]", gives="float32[4]"),
)

test_samples = table(
    Call(
        "WeightedSample",
        "float32[4,5]",
        "float32[4,5]",
        gives=["int32[4,1]", "float32[4,1]"],
        exact=False,
    ),
    Call("WeightedSample", "float32[4,0]", gives="int32[0]", exact=False),
    Call("WeightedMultiSampling", "float32[4]", num_samples=9, gives="int32[9]"),
    Call("WeightedMultiSampling", "float32[4]", "float64[2,3]", gives="int32[2,3]", exact=False),
    Call("WeightedMultiSampling", "float32[0]", num_samples=9, gives="int32[0]"),
)
