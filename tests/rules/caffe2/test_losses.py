import numpy as np

from tests.rules.caffe2.kit import Call, table

X, LABELS, EACH, LOSS = "float32[3,4]", "int32[3]", "float32[3]", "float32[]"
IMAGE, PIXELS = "float32[2,3,4,5]", "int32[2,4,5]"
UNIFORM = np.full((3, 4), 0.25, "float32")
SESSIONS = np.array([1, 2], "int32")

test_softmax_with_loss = table(
    Call("SoftmaxWithLoss", X, LABELS, gives=[X, LOSS]),
    Call("SoftmaxWithLoss", X, "int32[3,1]", EACH, gives=[X, LOSS]),
    Call("SoftmaxWithLoss", "float32[0,4]", "int32[0]", gives=["float32[0,4]", LOSS]),
    Call("SoftmaxWithLoss", IMAGE, "int32[2,3]", axis=2, gives=[IMAGE, LOSS]),
    Call("SoftmaxWithLoss", X, UNIFORM, label_prob=1, gives=[X, LOSS]),
    Call("SoftmaxWithLoss", X, "int32[5]", outputs=2, error="number of labels to be 3"),
    Call("SoftmaxWithLoss", X, "int64[3]", outputs=2, error="labels to be int32"),
    Call("SoftmaxWithLoss", X, np.array([0, 1, 4], "int32"), outputs=2, error="index 4"),
    Call("SoftmaxWithLossGradient", X, LABELS, X, LOSS, gives=X),
    Call("SoftmaxWithLossGradient", X, LABELS, EACH, X, LOSS, gives=X),
    Call("SpatialSoftmaxWithLoss", IMAGE, PIXELS, gives=[IMAGE, LOSS]),
    Call("SpatialSoftmaxWithLossGradient", IMAGE, PIXELS, IMAGE, LOSS, gives=IMAGE),
)

test_cross_entropies = table(
    Call("LabelCrossEntropy", X, LABELS, gives=EACH),
    Call("LabelCrossEntropy", "float32[4]", "int32[1]", gives="float32[1]"),
    Call("LabelCrossEntropy", X, "int32[3,2]", error="axis 1 of labels to be 1"),
    Call("LabelCrossEntropyGradient", X, LABELS, EACH, gives=X),
    Call("LabelCrossEntropyGradient", X, LABELS, LOSS, error="dY to have shape [3]"),
    Call("CrossEntropy", X, UNIFORM, gives=EACH),
    Call("CrossEntropyGradient", X, UNIFORM, EACH, gives=X),
    Call("SigmoidCrossEntropyWithLogits", X, X, gives=EACH),
    Call("SigmoidCrossEntropyWithLogits", EACH, EACH, gives=LOSS),
    Call("SigmoidCrossEntropyWithLogits", X, EACH, error="targets to have shape [3, 4]"),
    Call("SigmoidCrossEntropyWithLogitsGradient", EACH, X, X, gives=X),
    Call("WeightedSigmoidCrossEntropyWithLogits", X, X, X, gives=EACH),
    Call("WeightedSigmoidCrossEntropyWithLogitsGradient", EACH, X, X, X, gives=X),
    Call("MakeTwoClass", EACH, gives="float32[3,2]"),
    Call("MakeTwoClassGradient", "float32[3,2]", gives=EACH),
    Call("MakeTwoClassGradient", X, error="to be 2"),
    Call("BernoulliJSD", EACH, EACH, gives=EACH),
    Call("BernoulliJSDGradient", EACH, EACH, EACH, gives=EACH),
)

test_ranking = table(
    Call("CosineEmbeddingCriterion", EACH, LABELS, gives=EACH),
    Call("CosineEmbeddingCriterionGradient", EACH, LABELS, EACH, gives=EACH),
    Call("MarginRankingCriterion", EACH, EACH, LABELS, gives=EACH),
    Call("MarginRankingCriterion", EACH, X, LABELS, error="element count of X2"),
    Call("MarginRankingCriterionGradient", EACH, EACH, LABELS, EACH, gives=[EACH, EACH]),
    Call("PairWiseLoss", EACH, EACH, gives="float32[1]"),
    Call("PairWiseLoss", EACH, EACH, SESSIONS, gives="float32[2]"),
    Call("PairWiseLoss", "float32[0]", "float32[0]", gives="float32[0]"),
    Call("PairWiseLossGradient", EACH, EACH, "float32[2]", SESSIONS, gives=EACH),
    Call("LambdaRankNdcg", EACH, EACH, SESSIONS, gives=["float32[2]", EACH]),
    Call("LambdaRankNdcgGradient", EACH, SESSIONS, EACH, "float32[2]", gives=EACH),
)

test_metrics = table(
    Call("Accuracy", X, LABELS, gives=LOSS),
    Call("Accuracy", X, "int32[3,1]", error="labels to have shape [3]"),
    Call("MultiClassAccuracy", X, LABELS, gives=["float32[4]", "int32[4]"]),
    Call("APMeter", X, "int32[3,4]", gives="float32[4]"),
    Call("Perplexity", EACH, gives=LOSS),
)
