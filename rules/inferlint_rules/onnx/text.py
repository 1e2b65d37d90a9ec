"""Operators on strings and tokens."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.rules import Context, Tensor, rule
from inferlint_rules.families.broadcast import elementwise_broadcast
from inferlint_rules.families.identical import pointwise
from inferlint_rules.families.tolerance import tolerate

pointwise("RegexFullMatch", dtype="bool")
elementwise_broadcast("StringConcat")


@rule("StringSplit")
def string_split(c: Context, x: Tensor, *, maxsplit: int = -1) -> tuple[Tensor, Tensor]:
    most = 0 if x.size == 0 else maxsplit + 1 if maxsplit >= 0 else None
    return x.with_shape((*x.shape, c.data_dependent(most=most))), x.with_dtype("int64")


@rule("StringNormalizer")
def string_normalizer(
    c: Context, x: Tensor, *, case_change_action: str = "NONE", stopwords: Sequence[str] = ()
) -> Tensor:
    c.require_choice(case_change_action, ("LOWER", "UPPER", "NONE"), "case_change_action")
    c.require_rank(x, (1, 2), "X")
    *rows, words = c.require_shape(x, (1, None)[-x.rank :], "X")
    c.require(words >= 1, "at least one string", sizes=(words,))
    # If every word is dropped, one empty string is left.
    return x.with_shape((*rows, c.data_dependent(1, words) if stopwords else words))


@rule("TfIdfVectorizer")
def tf_idf_vectorizer(
    c: Context,
    x: Tensor,
    *,
    mode: str,
    ngram_indexes: Sequence[int],
    min_gram_length: int,
    max_gram_length: int,
    max_skip_count: int,
    ngram_counts: Sequence[int],
    weights: Sequence[float] = (),
) -> Tensor:
    c.require_choice(mode, ("TF", "IDF", "TFIDF"), "mode")
    need = f"1 <= min_gram_length <= max_gram_length, not {min_gram_length} and {max_gram_length}"
    c.require_attribute(1 <= min_gram_length <= max_gram_length, need)
    c.require_attribute(max_skip_count >= 0, f"a max_skip_count of 0 or more, not {max_skip_count}")
    need = f"ngram_counts for each length up to {max_gram_length}, but has {list(ngram_counts)}"
    c.require_attribute(max_gram_length <= len(ngram_counts), need)
    c.require_attribute(min(ngram_indexes, default=-1) >= 0, "ngram_indexes, each 0 or more")
    need = f"one weight for each of its {len(ngram_indexes)} n-grams, but has {len(weights)}"
    c.require_attribute(len(weights) in (0, len(ngram_indexes)), need)
    wanted = "pool_strings" if x.dtype == "string" else "pool_int64s"
    pool = "pool_strings" if c.attributes.get("pool_strings") else "pool_int64s"
    need = f"the attribute {wanted!r} for {x.dtype} tokens"
    c.require_attribute(pool in c.attributes, need)
    if wanted not in c.attributes:  # onnxruntime then finds no n-gram.
        tolerate(c, need)
    offsets = [0, *ngram_counts, len(c.attributes[pool])]
    need = f"ngram_counts to be rising offsets into {pool}, not {list(ngram_counts)}"
    c.require_attribute(offsets == sorted(offsets), need)
    c.require_rank(x, (1, 2), "X")
    return Tensor("float32", (*x.shape[:-1], max(ngram_indexes) + 1))
