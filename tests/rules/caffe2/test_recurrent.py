from tests.rules.caffe2.kit import Call, table
from tests.rules.caffe2.nets import Net, analyze, errors, op

H, LENGTHS, T = "float32[1,2,3]", "int32[2]", "int32[1]"
LSTM, GRU = "float32[1,2,12]", "float32[1,2,9]"
WEIGHTS = ["float32[12,4]", "float32[12,3]", "float32[12]", "float32[12]"]
BOTH = "float32[2,6,3]"

test_rules = table(
    Call("LSTMUnit", H, H, LSTM, LENGTHS, T, gives=[H, H]),
    Call("LSTMUnit", H, H, LSTM, T, sequence_lengths=0, gives=[H, H]),
    Call("LSTMUnit", H, H, GRU, LENGTHS, T, outputs=2, error="the gates"),
    Call("LSTMUnit", H, H, LSTM, "int32[3]", T, outputs=2, error="seq_lengths"),
    Call("LSTMUnitGradient", H, H, LSTM, LENGTHS, T, H, H, H, H, gives=[H, H, LSTM]),
    Call("GRUUnit", H, GRU, LENGTHS, T, gives=H),
    Call("GRUUnitGradient", H, GRU, T, H, H, sequence_lengths=0, gives=[H, GRU]),
    Call("InferenceLSTM", "float32[5,2,4]", H, H, *WEIGHTS, gives=["float32[5,2,3]", H, H]),
    Call(
        "InferenceLSTM",
        "float32[6,5,4]",
        BOTH,
        BOTH,
        *WEIGHTS * 2,
        bidirectional=1,
        batch_first=1,
        gives=["float32[6,5,6]", BOTH, BOTH],
    ),
    Call(
        "InferenceLSTM",
        "float32[5,2,7]",
        H,
        H,
        *WEIGHTS,
        gives=["float32[5,2,3]", H, H],
        warning="input 3",
    ),
)

LINKS = {
    "recurrent_states": ["states"],
    "initial_recurrent_state_ids": [1],
    "link_internal": ["previous", "next", "x_t"],
    "link_external": ["states", "states", "x"],
    "link_offset": [0, 1, 0],
    "alias_src": ["states", "states"],
    "alias_dst": ["all", "last"],
    "alias_offset": [1, -1],
}
STEP = Net(op("FC", "previous w b", "h", axis=2) + op("Add", "h x_t", "next"))
INPUTS = {"x": "float32[t,n,3]", "h0": "float32[3]", "w": "float32[3,3]", "b": "float32[3]"}


def network(step=STEP, **changes):
    return op("RecurrentNetwork", INPUTS, "all last scratch", step_net=step, **LINKS | changes)


def test_network_and_its_gradient(tmp_path):
    blobs = ["all", *INPUTS, "all", "last", "scratch"]
    backward = {"outputs_with_grads": [0], "param": [2, 3], **LINKS}
    net = network() + op("RecurrentNetworkGradient", blobs, "dx dw db dh0", **backward)
    report = analyze(tmp_path, net, INPUTS)
    assert not errors(report)
    assert {name: value.shape for name, value in report.values.items() if value.dtype} == {
        "all": ("t", "n", 3),
        "last": (1, "n", 3),
        "dx": ("t", "n", 3),
        "dw": (3, 3),
        "db": (3,),
        "dh0": (3,),
    }


def test_a_step_net_may_be_text(tmp_path):
    assert analyze(tmp_path, network("".join(STEP)), INPUTS).values["last"].shape == (1, "n", 3)


def test_a_fault_in_the_step_is_reported_there(tmp_path):
    (error,) = errors(analyze(tmp_path, network(), INPUTS | {"w": "float32[3,4]"}))
    assert "FC#0" in error.node


def test_links_must_pair_up(tmp_path):
    (error,) = errors(analyze(tmp_path, network(alias_offset=[1]), INPUTS))
    assert "one length" in error.message


def test_a_state_that_is_an_output_has_all_its_steps(tmp_path):
    net = op("RecurrentNetwork", INPUTS, "all states last scratch", step_net=STEP, **LINKS)
    assert analyze(tmp_path, net, INPUTS).values["states"].shape == ("t + 1", "n", 3)
