"""Tokens and n-grams."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, equal, rule, unequal
from inferlint_rules.microsoft import DOMAIN
from inferlint_rules.microsoft._checks import require_at_least, require_capture, sequence_count


@rule("Tokenizer", domain=DOMAIN)
def tokenizer(
    c: Context, x: Tensor, *, mincharnum: int, separators: Sequence[str] = (), tokenexp: str = ""
) -> Tensor:
    """An empty input gains no axis."""
    c.require_attribute(bool(separators or tokenexp), "separators or tokenexp")
    require_at_least(c, 1, mincharnum=mincharnum)
    c.require_rank(x, (1, 2), "X")
    if c.decide(equal(x.size, 0)):
        return x.with_shape((*x.shape[:-1], 0))
    c.assume(unequal(x.size, 0))
    return x.with_shape((*x.shape, c.data_dependent()))


@rule("NGramRepeatBlock", domain=DOMAIN)
def ngram_repeat_block(c: Context, input_ids: Tensor, scores: Tensor, *, ngram_size: int) -> Tensor:
    require_at_least(c, 1, ngram_size=ngram_size)
    batch, _ = c.require_shape(input_ids, (None, None), "input_ids")
    return scores.with_shape(c.require_shape(scores, (batch, None), "scores"))


@rule("NGramHashMapping", domain=DOMAIN)
def ngram_hash_mapping(
    c: Context,
    input_ids: Tensor,
    multipliers: Tensor,
    vocab_sizes: Tensor,
    past_ids: Tensor | None = None,
    *,
    max_ngram_size: int,
    n_head_per_ngram: int,
) -> tuple[Tensor, Tensor]:
    batch, length = c.require_shape(input_ids, (None, None), "input_ids")
    heads = _hash_count(c, multipliers, vocab_sizes, max_ngram_size, n_head_per_ngram)
    history = c.require_shape(past_ids, (batch, max_ngram_size - 1), "past_ids")
    return input_ids.with_shape((batch, length, heads)), input_ids.with_shape(history)


@rule("VarlenNGramHashMapping", domain=DOMAIN)
def packed_ngram_hash_mapping(
    c: Context,
    input_ids: Tensor,
    multipliers: Tensor,
    vocab_sizes: Tensor,
    offsets: Tensor,
    past_ids: Tensor | None = None,
    head_offsets: Tensor | None = None,
    eos_token_id: Tensor | None = None,
    segment_ids: Tensor | None = None,
    past_segment_ids: Tensor | None = None,
    capture_count: Tensor | None = None,
    *,
    max_ngram_size: int,
    n_head_per_ngram: int,
    state_update_capacity: int = 0,
) -> tuple[Tensor, ...]:
    (tokens,) = c.require_shape(input_ids, (None,), "input_ids")
    batch = sequence_count(c, offsets, "cumulative_sequence_length")
    c.require_shape(segment_ids, (tokens,), "segment_ids")
    require_capture(c, capture_count, state_update_capacity, batch)
    heads = _hash_count(c, multipliers, vocab_sizes, max_ngram_size, n_head_per_ngram)
    history = c.require_shape(past_ids, (batch, max_ngram_size - 1), "past_ids")
    return (
        input_ids.with_shape((tokens, heads)),
        input_ids.with_shape(history),
        Tensor("int32", history),
        input_ids.with_shape((batch, state_update_capacity, max_ngram_size - 1)),
    )


def _hash_count(c: Context, multipliers: Tensor, vocab_sizes: Tensor, order: int, each: int) -> int:
    c.require_attribute(order >= 2, f"a max_ngram_size of 2 or more, not {order}")
    (count,) = c.require_shape(multipliers, (None,), "multipliers")
    c.require(count >= order, f"{order} multipliers or more, not {count}", sizes=(count,))
    c.require_shape(vocab_sizes, ((order - 1) * each,), "vocab_sizes")
    for size in vocab_sizes.elements or ():
        if size is not None:
            c.require(size >= 1, f"vocab_sizes of 1 or more, not {size}")
    return (order - 1) * each


@rule("BifurcationDetector", domain=DOMAIN)
def bifurcation_detector(
    c: Context,
    source: Tensor,
    current: Tensor,
    match: Tensor,
    predicted: Tensor | None = None,
    *,
    min_ngram_size: int = 1,
    max_ngram_size: int = 3,
) -> tuple[Tensor, Tensor]:
    """The current tokens, and the predicted ones up to the first that leaves the source."""
    require_at_least(c, 1, min_ngram_size=min_ngram_size)
    require_at_least(c, min_ngram_size, max_ngram_size=max_ngram_size)
    c.require_shape(source, (None,), "src_tokens")
    c.require_equal(match.size, 1, "the element count of prev_suffix_match_idx")
    (length,) = c.require_shape(current, (None,), "cur_tokens")
    if predicted is not None:
        (most,) = c.require_shape(predicted, (None,), "pred_tokens")
        rest = source.size - c.element(match, "prev_suffix_match_idx")
        c.require_equal(most, rest + 1, "the length of pred_tokens")
        length = c.data_dependent(length + 1, length + most)
    return current.with_shape((length,)), match.blank()


@rule("DynamicTimeWarping", domain=DOMAIN)
def dynamic_time_warping(c: Context, costs: Tensor) -> Tensor:
    c.require_rank(costs, (2, 3), "input")
    rows, columns = c.require_shape(costs, (1, None, None)[-costs.rank :], "input")[-2:]
    return Tensor("int32", (2, c.data_dependent(most=rows + columns)))
