"""Attention, and the other parts of a language model's layer."""

from __future__ import annotations

from inferlint.rules import (
    AxesContext,
    Context,
    CostContext,
    Dim,
    Graph,
    RowContext,
    Rows,
    Tensor,
    axes_rule,
    cost_rule,
    equal,
    product,
    rows,
    rule,
    unequal,
)
from inferlint_rules.families.attention import (
    UPDATE_RULES,
    Heads,
    attended,
    cached,
    head_width,
    require_head_groups,
    split_heads,
)
from inferlint_rules.families.axes import by_sample
from inferlint_rules.families.broadcast import broadcast_shapes, require_broadcasts_to
from inferlint_rules.families.costs import attention_macs, matrix_products, uncounted
from inferlint_rules.families.layout import replaced, require_indices
from inferlint_rules.families.tolerance import expect_choice, expect_rank, tolerate


@rule("Attention", since=23)
def attention(
    c: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    valid_lengths: Tensor | None = None,
    *,
    q_num_heads: int = 0,
    kv_num_heads: int = 0,
    left_window_size: int = -1,
    right_window_size: int = -1,
    qk_matmul_output_mode: int = 0,
) -> list[Tensor]:
    window = min(left_window_size, right_window_size)
    c.require_attribute(window >= -1, f"window sizes of -1 or more, not {window}")
    if c.has_output(3) and c.opset < 25 and qk_matmul_output_mode != -1:
        c.require_choice(qk_matmul_output_mode, range(4), "qk_matmul_output_mode")
    expect_choice(c, qk_matmul_output_mode, range(4), "qk_matmul_output_mode")
    if c.opset >= 25 and query.rank == 4:
        counts = {"q_num_heads", "kv_num_heads"} & c.attributes.keys()
        c.require_attribute(not counts, "no q_num_heads or kv_num_heads for inputs of rank 4")
    c.require_attribute(
        (past_key is None) == (past_value is None), "both past_key and past_value, or neither"
    )
    expanded = _runs_as_function(c, query, mask)
    if expanded and query.rank == 3:
        key, value = _packed(c, key, "K"), _packed(c, value, "V")
    c.require_rank(key, query.rank, "K")
    c.require_rank(value, query.rank, "V")
    q = split_heads(c, query, q_num_heads, "Q")
    k, v = split_heads(c, key, kv_num_heads, "K"), split_heads(c, value, kv_num_heads, "V")
    y = attended(c, q, k, v, broadcasts=expanded)
    k, v = cached(c, past_key, k, "past_key"), cached(c, past_value, v, "past_value")
    if past_key is not None:
        c.require_equal(v.length, k.length, "the total length of the values")
    c.require_shape(valid_lengths, (q.batch,), "nonpad_kv_seqlen")
    if mask is not None and mask.ranked and mask.rank:
        _require_mask_length(c, mask.shape[-1], k.length, crops=expanded)
        if expanded:
            y = _stretched_by_mask(c, y, mask)
        else:
            require_broadcasts_to(c, mask, (*y[:3], mask.shape[-1]), "attn_mask")
    return [
        query.with_shape(y if query.rank == 4 else y.packed),
        key.with_shape(k),
        value.with_shape(v),
        query.with_shape((*(y if qk_matmul_output_mode >= 2 else q)[:3], k.length)),
    ]


@rows("Attention", since=23)
def attention_rows(
    r: RowContext, query: Tensor, key: Tensor, value: Tensor, *others: Tensor | None
) -> Rows:
    """The others are the mask, the two caches and the lengths."""
    mask, *caches = others or [None]
    keys = (r.carried(x, {0: 0}, [-2]) for x in (key, value))
    of_mask = r.carried(mask, {0: 0} if mask and mask.rank == 4 else {})
    return r.joined(*keys, of_mask, *(r.carried(x, {0: 0}) for x in (query, *caches)))


@axes_rule("Attention", since=23)
def attention_axes(
    a: AxesContext, query: Tensor, key: Tensor, value: Tensor, *others: Tensor | None
) -> None:
    mask, past_key, past_value, lengths = (*others, *[None] * 4)[:4]
    batches = dict.fromkeys((query, key, value, past_key, past_value, lengths), 0)
    a.tie(batches | {mask: -4}, 0)
    a.tie({query: -2, mask: -2}, [-2], parallel=False)
    a.tie({key: -2, value: -2} | ({} if past_key else {mask: -1}))
    a.tie({past_key: -2, past_value: -2})
    a.any_size(mask, [-1])


def _runs_as_function(c: Context, query: Tensor, mask: Tensor | None) -> bool:
    """Where onnxruntime has no kernel it runs the function body, which checks less."""
    odd_mask = mask is not None and mask.dtype not in ("bool", query.dtype)
    return c.opset >= 25 or query.dtype == "float64" or odd_mask


def _packed(c: Context, x: Tensor, name: str) -> Tensor:
    """The function body reads every axis after the second as the hidden size."""
    c.require_min_rank(x, 3, name)
    expect_rank(c, x, 3, name)
    return x.with_shape((*x.shape[:2], product(x.shape[2:])))


def _stretched_by_mask(c: Context, y: Heads, mask: Tensor) -> Heads:
    """The function body adds the mask to the scores, so that either may stretch the other."""
    c.require_rank(mask, range(5), "attn_mask")
    batch, heads, length = broadcast_shapes(c, y[:3], mask.shape[:-1])
    if any(c.decide(unequal(*sizes)) for sizes in zip(y, (batch, heads, length), strict=False)):
        tolerate(c, f"attn_mask to broadcast to its scores, but it is {mask}")
    return Heads(batch, heads, length, y.width)


def _require_mask_length(c: Context, covered: Dim, keys: Dim, *, crops: bool) -> None:
    if c.opset >= 24:  # A shorter mask is padded.
        need = f"attn_mask to cover at most its {keys} keys, not {covered}"
        fits = (covered <= keys) | equal(covered, 1)
        if not crops:
            c.require(fits, need, sizes=(covered, keys))
        elif c.decide(fits) is False:
            tolerate(c, need)
    elif covered != 1:  # onnxruntime does not broadcast this axis, so a symbol cannot be 1.
        c.require_equal(covered, keys, "the last axis of attn_mask, one for each key,")


@rule("FlexAttention", domain="ai.onnx.preview")
def flex_attention(
    c: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    score_mod: Graph | None = None,
    prob_mod: Graph | None = None,
    softmax_precision: int = 0,
) -> Tensor:
    inputs = {"Q": query, "K": key, "V": value}
    q, k, v = (Heads(*c.require_shape(x, [None] * 4, name)) for name, x in inputs.items())
    y = attended(c, q, k, v)
    default = "float64" if query.dtype == "float64" else "float32"
    scores = Tensor(
        c.dtype(softmax_precision) if softmax_precision else default, (*q[:3], k.length)
    )
    for name, modifier in (("score_mod", score_mod), ("prob_mod", prob_mod)):
        if modifier is not None:
            results = c.call(modifier, [scores])
            c.require_attribute(len(results) == 1, f"1 output from {name}, not {len(results)}")
            if isinstance(results[0], Tensor):
                c.require_dtype(results[0], scores.dtype, f"the output of {name}")
                c.require_shape(results[0], scores.shape, f"the output of {name}")
    return query.with_shape(y)


@rule("LinearAttention")
def linear_attention(
    c: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    past_state: Tensor | None = None,
    decay: Tensor | None = None,
    beta: Tensor | None = None,
    *,
    q_num_heads: int,
    kv_num_heads: int,
    v_num_heads: int = 0,
    update_rule: str = "gated_delta",
) -> list[Tensor]:
    c.require_choice(update_rule, UPDATE_RULES, "update_rule")
    batch, steps, hidden = c.require_shape(query, (None, None, None), "query")
    heads = v_num_heads or kv_num_heads
    k_width = head_width(c, hidden, q_num_heads, "query")
    v_width = head_width(
        c, c.require_shape(value, (batch, steps, None), "value")[2], heads, "value"
    )
    require_head_groups(c, q_num_heads, kv_num_heads)
    if v_num_heads:
        c.require_equal(q_num_heads, kv_num_heads, "q_num_heads, beside v_num_heads,")
        require_head_groups(c, v_num_heads, kv_num_heads, "value")
    c.require_shape(key, (batch, steps, kv_num_heads * k_width), "key")
    gates: list[tuple[str, Tensor | None, str, Dim]] = [
        ("decay", decay, "gated", heads * k_width),
        ("beta", beta, "delta", 1),
    ]
    for name, gate, feature, other in gates:
        wanted = feature in update_rule
        need = f"{'an' if wanted else 'no'} input {name} for the update rule {update_rule!r}"
        c.require_attribute(wanted == (gate is not None), need)
        if gate is not None:
            last = c.require_shape(gate, (batch, steps, None), name)[2]
            need = f"axis 2 of {name} to be {heads} or {other}, not {last}"
            c.require(equal(last, heads) | equal(last, other), need, sizes=(last,))
    state = (heads, k_width, v_width)
    c.require_shape(past_state, (batch, *state), "past_state")
    return [
        query.with_shape((batch, steps, (v_num_heads or q_num_heads) * v_width)),
        (past_state or query).with_shape((batch, *state)),
        (past_state or query).with_shape((batch, steps, *state)),
    ]


@rule("RotaryEmbedding", since=23)
def rotary_embedding(
    c: Context,
    x: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    position_ids: Tensor | None = None,
    *,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Tensor:
    c.require_attribute(num_heads >= 0, f"a num_heads of 0 or more, not {num_heads}")
    batch, _, length, width = split_heads(c, x, num_heads if x.rank == 3 else 0, "X")
    rotated = rotary_embedding_dim or width
    c.require(rotated <= width, f"to rotate at most its head size of {width}, not {rotated}")
    if c.decide(equal(rotated % 2, 1)):
        tolerate(c, f"an even number of elements to rotate, not {rotated}")
    if position_ids is None:
        table = c.require_shape(cos_cache, (batch, length, rotated // 2), "cos_cache")
    else:
        table = c.require_shape(cos_cache, (None, rotated // 2), "cos_cache")
        c.require_shape(position_ids, (batch, length), "position_ids")
        require_indices(c, position_ids, table[0], negative=False)
    c.require_shape(sin_cache, table, "sin_cache")
    return x.blank()


@rows("RotaryEmbedding", since=23)
def rotary_rows(
    r: RowContext, x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None = None
) -> Rows:
    return r.joined(*(r.carried(each, {0: 0}) for each in (x, cos, sin, positions)))


@axes_rule("RotaryEmbedding", since=23)
def rotary_axes(
    a: AxesContext, x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None = None
) -> None:
    by_token = (cos, sin) if positions is None else (positions,)
    by_sample(a, x, *by_token)
    a.tie({x: -2} | dict.fromkeys(by_token, 1), -2)


@rule("TensorScatter")
def tensor_scatter(
    c: Context,
    cache: Tensor,
    update: Tensor,
    write_indices: Tensor | None = None,
    *,
    axis: int = -2,
    mode: str = "linear",
) -> Tensor:
    c.require_choice(mode, ("linear", "circular"), "mode")
    axis = c.axis(axis, cache.rank)
    c.require_attribute(axis != 0, "a sequence axis other than 0, which is the batch")
    c.require_rank(update, cache.rank, "update")
    length, room = update.shape[axis], cache.shape[axis]
    c.require_shape(update, replaced(cache.shape, {axis: length}), "update")
    c.require_shape(write_indices, cache.shape[:1], "write_indices")
    c.require(
        length <= room,
        f"an update of length {length} to fit a cache of {room}",
        sizes=(length, room),
    )
    for start in filter(None, (write_indices and write_indices.elements) or ()):
        c.require(start >= 0, f"write_indices of 0 or more, not {start}")
        if mode == "linear":
            need = f"an update of length {length} from index {start} to fit a cache of {room}"
            c.require(start + length <= room, need, sizes=(length, room))
    return cache.blank()


@rule("GeGLU", "SwiGLU")
def gated_unit(c: Context, a: Tensor, b: Tensor, *, approximate: str = "none") -> Tensor:
    c.require_choice(approximate, ("none", "tanh"), "approximate")
    return a.with_shape(c.require_shape(b, a.shape, "B"))


@rule("GroupedMatMul")
def grouped_matmul(
    c: Context,
    x: Tensor,
    weights: Tensor,
    group_indices: Tensor,
    bias: Tensor | None = None,
    *,
    transB: int = 0,
) -> Tensor:
    groups, *matrix = c.require_shape(weights, (None, None, None), "weights")
    inner, columns = matrix[::-1] if transB else matrix
    rows, _ = c.require_shape(x, (None, inner), "input")
    selections = c.require_shape(group_indices, (rows, None), "group_indices")
    require_indices(c, group_indices, groups, negative=False)
    c.require_shape(bias, (groups, columns), "bias")
    return x.with_shape((*selections, columns))


@cost_rule("Attention", since=23)
def attention_cost(c: CostContext, query: Tensor, key: Tensor, *others: Tensor | None) -> Dim:
    past = (*others, None, None, None)[2]
    return attention_macs(
        query.size, product(c.shape), key.shape[-2] + (past.shape[-2] if past else 0)
    )


@cost_rule("FlexAttention", domain="ai.onnx.preview")
def flex_attention_cost(c: CostContext, query: Tensor, key: Tensor) -> Dim:
    return attention_macs(query.size, product(c.shape), key.shape[-2])


matrix_products("GroupedMatMul")
uncounted("LinearAttention")
