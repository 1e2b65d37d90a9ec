"""A few seeds of each mode. The long run is `python -m tests.fuzz`."""

from tests.fuzz.fragments import KERNELS, OPERATORS
from tests.fuzz.graphs import graph
from tests.fuzz.isolation import total
from tests.fuzz.modes import batches, folds, shapes, verdicts
from tests.fuzz.tally import CONTRADICTION, Tally

CANNOT_APPEAR = {
    ("com.microsoft", "MatMulFpQ4"): "onnxruntime runs it on some CPUs only",
    ("com.microsoft", "SparseAttention"): "its past and present must be bound to one buffer",
    ("com.microsoft", "SparseToDenseMatMul"): "it reads a sparse tensor, which no node gives",
    ("com.microsoft", "WhisperBeamSearch"): "it needs the encoder and decoder of a Whisper model",
}


def contradictions(tally):
    return "\n".join(map(str, tally.found(CONTRADICTION)))


def centre_alone(seed):
    _, centre = graph(seed, most_steps=0)
    return Tally(operators={(centre.domain, centre.op_type)} if centre else set())


def test_every_operator_with_a_cpu_kernel_can_appear():
    """If this fails, give the operator a sample that onnxruntime runs."""
    seen = total(centre_alone, range(len(OPERATORS))).operators
    assert sorted(KERNELS - seen - CANNOT_APPEAR.keys()) == []


def test_no_run_contradicts_a_report():
    tally = total(shapes, range(0, 330, 3))
    assert contradictions(tally) == ""
    assert tally.counts["compared runs"] > 300
    assert len(tally.opsets) > 15


def test_a_broken_graph_that_runs_has_no_error():
    tally = total(verdicts, range(1, 330, 3))
    assert contradictions(tally) == ""
    assert tally.counts["compared runs"] > 30
    assert tally.counts["refusals foreseen"] > 30


def test_each_row_of_a_freed_graph_is_the_frozen_answer():
    tally = total(batches, range(0, 330, 4))
    assert contradictions(tally) == ""
    assert tally.counts["compared runs"] > 10


def test_a_folded_graph_gives_the_same():
    tally = total(folds, range(0, 330, 5))
    assert contradictions(tally) == ""
    assert tally.counts["compared runs"] > 60
