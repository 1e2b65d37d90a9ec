import numpy as np
import onnx.reference

from inferlint.testing import OpInfo, Sample, rule_tests

X, STATE = "float32[5,7,3]", "float32[1,7,4]"


def reference(model, feeds):
    return onnx.reference.ReferenceEvaluator(model).run(None, feeds)


def layers(op_type, gates, outputs):
    def call(*optional, x=X, directions=1, **attributes):
        weights = (f"float32[{directions},{4 * gates},{size}]" for size in (3, 4))
        return Sample(x, *weights, *optional, outputs=outputs, **{"hidden_size": 4} | attributes)

    samples = [
        call(),
        call(opset=7, direction="reverse"),
        call(f"float32[1,{8 * gates}]", np.full(7, 5, "int32"), STATE),
        call(None, None, "float32[2,7,4]", directions=2, direction="bidirectional"),
    ]
    errors = [
        call(x="float32[5,7,2]", match="axis 2 of X, to be 3, but it is 2"),
        call(hidden_size=5, match="like hidden_size, to be 5"),
        call(direction="bidirectional", match="axis 0 of W to be 2"),
        call(f"float32[1,{4 * gates}]", match="axis 1 of B"),
        call(None, "int32[5]", match="sequence_lens to be 7"),
        call(None, np.full(7, 6, "int32"), match="lengths from 0 to 5, not 6"),
        call(None, None, "float32[1,1,4]", match="axis 1 of initial_h to be 7"),
        call(activations=["Tanh"] * 5, match="activations"),
    ]
    if op_type == "LSTM":
        samples.append(call(None, None, STATE, STATE, "float32[1,12]"))
        errors.append(call(None, None, STATE, "float32[1,7,3]", match="initial_c"))
        errors.append(call(None, None, None, None, "float32[1,16]", match="axis 1 of P to be 12"))
    batch_first = OpInfo(op_type, [call(layout=1)], runtime=reference)
    return OpInfo(op_type, samples, errors), batch_first


test_rules = rule_tests(*layers("RNN", 1, 2), *layers("GRU", 3, 2), *layers("LSTM", 4, 3))
