import numpy as np

from tests.rules.caffe2.kit import Call, table

X, ROIS, INFO = "float32[1,3,8,9]", np.zeros((7, 5), "float32"), "float32[1,3]"
POOLED = {"pooled_h": 2, "pooled_w": 4}
Y = "float32[7,3,2,4]"
SCORES, BOXES = "float32[7,3]", "float32[7,12]"
LEVELS = (ROIS, ROIS, "float32[7]", "float32[7]")

test_regions = table(
    Call("RoIAlign", X, ROIS, **POOLED, gives=Y),
    Call("RoIAlign", X, "float32[0,4]", order="NHWC", gives="float32[0,1,1,9]"),
    Call("RoIAlign", X, "float32[7,6]", error="4 or 5 numbers for each box"),
    Call("RoIAlignRotated", X, np.zeros((7, 6), "float32"), **POOLED, gives=Y),
    Call("RoIAlignGradient", X, ROIS, Y, **POOLED, gives=X),
    Call("RoIPool", X, ROIS, **POOLED, gives=[Y, "int32[7,3,2,4]"]),
    Call("RoIPool", X, ROIS, **POOLED, error="second output"),
    Call("RMACRegions", "float32[2,3,5,5]", gives="float32[28,5]", exact=False),
    Call("RMACRegions", "float32[2,3,4,9]", scales=2, gives="float32[22,5]", exact=False),
    Call("HeatmapMaxKeypoint", "float32[2,3,5,5]", "float32[2,4]", gives="float32[2,4,3]"),
    Call("HeatmapMaxKeypoint", X, "float32[1,4]", error="square"),
)

test_boxes = table(
    Call("BBoxTransform", ROIS, BOXES, INFO, gives=[BOXES, "float32[1]"]),
    Call("BBoxTransform", ROIS, BOXES, INFO, rotated=1, error="5 deltas for each class"),
    Call(
        "BoxWithNMSLimit", SCORES, BOXES, score_thresh=2.0,
        gives=["float32[~0]", "float32[~0,4]", "float32[~0]", "float32[1]",
               "int32[~0]", "int32[1,3]"],
    ),
    Call("BoxWithNMSLimit", SCORES, BOXES, cls_agnostic_bbox_reg=1, outputs=3, error="to be 4"),
    Call(
        "GenerateProposals", X, "float32[1,12,8,9]", INFO, "float32[3,4]",
        gives=["float32[~0,5]", "float32[~0]"], replay=False,
    ),
    Call("GenerateProposals", X, X, INFO, "float32[3,4]", outputs=2, error="deltas to be 12"),
)  # fmt: skip

test_pyramids = table(
    Call("CollectRpnProposals", *LEVELS, rpn_max_level=3, gives="float32[14,5]"),
    Call(
        "CollectRpnProposals", *LEVELS, rpn_max_level=3, rpn_post_nms_topN=9, gives="float32[9,5]"
    ),
    Call("CollectRpnProposals", *LEVELS, error="each of 5 levels"),
    Call(
        "DistributeFpnProposals", ROIS, roi_max_level=3,
        gives=["float32[~7,5]", "float32[~0,5]", "int32[7]"],
    ),
    Call(
        "CollectAndDistributeFpnRpnProposals", *LEVELS, rpn_max_level=3, roi_max_level=2,
        gives=["float32[14,5]", "float32[14,5]", "int32[14]"],
    ),
)  # fmt: skip
