from inferlint.testing import Fed, OpInfo, Sample, rule_tests

X, W = "float32[2,4,7,9]", "float32[6,4,3,2]"
LINE, TAPS = "float32[1,2,5]", "float32[2,3,4]"
SMALL, FILTERS, OFFSET = "float32[2,4,5,6]", "float32[3,4,2,2]", "float32[2,8,4,5]"

test_rules = rule_tests(
    OpInfo(
        "Conv",
        samples=[
            Sample(X, W, "float32[6]"),
            Sample(X, W, opset=7, strides=[2, 3], pads=[1, 0, 2, 1], dilations=[2, 1]),
            Sample(X, "float32[6,2,3,2]", group=2, kernel_shape=[3, 2]),
            Sample(X, W, auto_pad="SAME_LOWER", strides=[2, 2]),
            Sample("float32[0,2,5]", "float32[3,2,5]", auto_pad="VALID"),
            Sample("float32[1,2,0]", "float32[3,2,2]", pads=[1, 1]),
        ],
        errors=[
            Sample(X, W, group=2, match="8 input channels (2 groups of 4), but X has 4"),
            Sample(X, "float32[5,2,3,2]", group=2, match="5 filters to divide into 2 groups"),
            Sample(X, W, kernel_shape=[3, 3], match="match its kernel_shape [3, 3]"),
            Sample(X, W, "float32[4]", match="the bias to be 6"),
            Sample(X, W, dilations=[4, 1], strides=[3, 1], match="window of 9 to fit"),
            Sample(X, W, strides=[1], match="2 strides"),
            Sample(X, W, auto_pad="VALID", pads=[0, 0, 0, 0], match="not both"),
            Sample(X, TAPS, match="W to have rank 4"),
        ],
    ),
    OpInfo(
        "ConvTranspose",
        samples=[
            Sample(LINE, TAPS, "float32[6]", group=2, strides=[2], pads=[1, 2]),
            Sample(LINE, TAPS, strides=[3], dilations=[2], output_padding=[2]),
            Sample(LINE, TAPS, strides=[3], output_padding=[1], auto_pad="SAME_UPPER"),
            Sample(LINE, TAPS, strides=[6], auto_pad="SAME_LOWER"),
            Sample(LINE, TAPS, strides=[2], output_shape=[13]),
            Sample("float32[1,2,0]", TAPS, strides=[2]),
            Sample(X, "float32[4,3,2,2]", strides=[2, 1], output_padding=[1, 0]),
        ],
        errors=[
            Sample(LINE, "float32[3,2,4]", match="channel count of X to be 3"),
            Sample(LINE, TAPS, "float32[2]", match="the bias to be 3"),
            Sample(LINE, TAPS, pads=[4, 4], match="output size of 1 or more"),
            Sample(LINE, TAPS, strides=[2], output_padding=[2], match="below its stride"),
            Sample(LINE, TAPS, strides=[2], output_shape=[14], match="from 1 to 13"),
            Sample(LINE, TAPS, output_shape=[1, 3, 8], match="1 sizes in output_shape"),
            Sample(X, "float32[4,3,2,2]", strides=[2, 1], output_padding=[1, 1], match="each axis"),
            Sample(LINE, TAPS, output_shape=[8], output_padding=[0, 0], match="each of 1 axes"),
        ],
    ),
    OpInfo(
        "DeformConv",
        samples=[
            Sample(SMALL, FILTERS, OFFSET),
            Sample(SMALL, FILTERS, "float32[2,16,4,5]", "float32[3]", OFFSET, offset_group=2),
        ],
        errors=[
            Sample(SMALL, FILTERS, "float32[2,4,4,5]", match="axis 1 of offset to be 8"),
            Sample(SMALL, FILTERS, OFFSET, None, OFFSET, match="axis 1 of mask to be 4"),
        ],
    ),
    OpInfo(
        "CausalConvWithState",
        samples=[
            Sample(LINE, "float32[2,1,4]", outputs=2),
            Sample(LINE, "float32[2,1,4]", "float32[2]", "float32[1,2,6]", outputs=2, dilation=2),
        ],
        errors=[
            Sample(LINE, "float32[3,1,4]", outputs=2, match="axis 1 of input to be 3"),
            Sample(LINE, "float32[2,1,4]", outputs=2, activation="relu", match="activation"),
        ],
    ),
    OpInfo(
        "Col2Im",
        samples=[
            Sample("float32[2,12,12]", [4, 5], [2, 2]),
            Sample("float32[1,6,6]", [5, 5], [2, 3], strides=[2, 2], pads=[0, 1, 0, 1]),
        ],
        errors=[
            Sample("float32[2,12,11]", [4, 5], [2, 2], match="to be 12, but it is 11"),
            Sample("float32[2,12,12]", [4, 5], [2], match="block_shape"),
        ],
    ),
    OpInfo("Col2Im", [Sample("float32[2,12,12]", Fed([4, 5]), [2, 2])], data_dependent=True),
)
