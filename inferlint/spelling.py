"""Names in messages: the one that was meant, or the first few of many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message that refuses `word`: the nearest choice, if any is near."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def first_few(names: Sequence[str], limit: int) -> str:
    """`a, b, ...`."""
    return ", ".join(names[:limit]) + ", ..." * (len(names) > limit)
