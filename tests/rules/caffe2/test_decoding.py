import numpy as np

from inferlint.testing import Fed
from tests.rules.caffe2.kit import Call, table

test_decoders = table(
    Call("CTCGreedyDecoder", Fed(np.zeros((8, 3, 5), "float32")), gives=["int32[3]", "int32[~0]"]),
    Call("CTCGreedyDecoder", "float32[8,3]", outputs=2, error="INPUTS"),
    Call(
        "CTCBeamSearchDecoder",
        "float32[8,3,1]",
        num_candidates=2,
        gives=["int32[6]", "int32[0]", "float32[6]"],
        exact=False,
    ),
    Call("ViterbiPath", "float32[8,3]", "float32[3,3]", gives="int32[8]"),
    Call("ViterbiPath", "float32[8,3]", "float32[4,4]", error="transitions"),
    Call("SwapBestPath", "float32[8,3]", "int32[8]", gives="float32[8,3]"),
)
