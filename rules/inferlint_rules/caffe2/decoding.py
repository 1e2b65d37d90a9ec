"""Decoding label sequences from scores: CTC and Viterbi."""

from __future__ import annotations

from inferlint.rules import Context, Dim, Tensor
from inferlint_rules.caffe2._dialect import rule
from inferlint_rules.caffe2._operands import expect_count, require_floats


@rule("CTCGreedyDecoder")
def ctc_greedy(c: Context, scores: Tensor, lengths: Tensor | None = None) -> list[Tensor]:
    return _decoded(c, scores, lengths, 1)


@rule("CTCBeamSearchDecoder")
def ctc_beam_search(
    c: Context, scores: Tensor, lengths: Tensor | None = None, *, num_candidates: int = 1
) -> list[Tensor]:
    c.require_attribute(num_candidates >= 0, f"num_candidates of 0 or more, not {num_candidates}")
    sizes, labels = _decoded(c, scores, lengths, num_candidates)
    return [sizes, labels, sizes.with_dtype("float32")]


def _decoded(c: Context, scores: Tensor, lengths: Tensor | None, candidates: Dim) -> list[Tensor]:
    """The length of each decoded sequence, and all their labels. Label 0 is a blank."""
    require_floats(c, INPUTS=scores)
    c.require_dtype(lengths, "int32", "SEQ_LEN")
    steps, batch, alphabet = c.require_shape(scores, (None, None, None), "INPUTS")
    if lengths:
        expect_count(c, batch, SEQ_LEN=lengths)
    count = batch * candidates
    labels = 0 if c.decide(alphabet <= 1) else c.data_dependent(most=count * steps)
    return [Tensor("int32", (count,)), Tensor("int32", (labels,))]


@rule("ViterbiPath")
def viterbi_path(c: Context, predictions: Tensor, transitions: Tensor) -> Tensor:
    require_floats(c, predictions=predictions)
    steps, labels = c.require_shape(predictions, (None, None), "predictions")
    if steps != 1:
        require_floats(c, transitions=transitions)
    c.require_shape(transitions, (labels, None), "transitions")
    return Tensor("int32", (steps,))


@rule("SwapBestPath")
def swap_best_path(c: Context, predictions: Tensor, path: Tensor) -> Tensor:
    require_floats(c, predictions=predictions)
    c.require_dtype(path, "int32", "bestPath")
    c.require_shape(path, c.require_shape(predictions, (None, None), "predictions")[:1], "bestPath")
    return predictions.blank()
