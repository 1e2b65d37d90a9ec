from tests.rules.caffe2.kit import Call, table

X = "float32[2,3,4]"

test_squared_l2_distance = table(
    Call("SquaredL2Distance", X, X, gives="float32[2]"),
    Call("SquaredL2Distance", "float32[7]", "float32[7]", gives="float32[7]"),
    Call("SquaredL2Distance", "float32[]", "float32[]", gives="float32[1]"),
    Call("SquaredL2Distance", "float32[0,5]", "float32[0,5]", gives="float32[0]"),
    Call("SquaredL2Distance", "float32[3,0]", "float32[3,0]", gives="float32[3]"),
    Call("SquaredL2Distance", "float32[7,1]", "float32[7]", error="Y to have shape [7, 1]"),
    Call("SquaredL2Distance", X, "int32[2,3,4]", error="Y to be float32"),
    Call("SquaredL2DistanceGradient", X, X, "float32[2]", gives=[X, X]),
    Call("SquaredL2DistanceGradient", X, X, X, outputs=2, error="the gradient to have shape [2]"),
)

test_other_products_of_rows = table(
    Call("L1Distance", X, X, gives="float32[2]"),
    Call("CosineSimilarity", X, X, gives="float32[2]"),
    Call("DotProduct", X, X, gives="float32[2]"),
    Call("DotProduct", "float32[3,0]", "float32[3,0]", gives="float32[0]"),
    Call("DotProductWithPadding", "float32[2,3]", "float32[2,5]", gives="float32[2]"),
    Call(
        "DotProductWithPaddingGradient", "float32[2,3]", "float32[2,5]", "float32[2]",
        replicate=1, outputs=2, error="row lengths 3 and 5",
    ),
)  # fmt: skip

test_matrix_products = table(
    Call("MatMul", X, "float32[12,5]", gives="float32[2,5]"),
    Call("MatMul", X, "float32[5,4]", axis_a=2, trans_b=1, gives="float32[6,5]"),
    Call("MatMul", "float32[2,5]", "float32[5,12]", X, gives=X),
    Call("MatMul", X, "float32[4,5]", error="12 columns of A"),
    Call("BatchMatMul", X, "float32[2,4,5]", gives="float32[2,3,5]"),
    Call("BatchMatMul", X, X, trans_a=1, gives="float32[2,4,4]"),
    Call("BatchMatMul", X, "float32[5,4]", trans_b=1, broadcast=1, gives="float32[2,3,5]"),
    Call("BatchMatMul", X, "float32[4,5]", error="without broadcast=1"),
    Call("BatchMatMul", "float32[4]", "float32[4]", gives="float32[1]"),
    Call("BatchMatMul", "float32[4]", X, trans_b=1, gives="float32[2,3]"),
    Call("BatchMatMul", X, "float32[4]", gives="float32[2,3]"),
    Call(
        "BatchMatMul", "float32[4,3]", "float32[4]", trans_a=1, gives="float32[4]", warning="square"
    ),
)
