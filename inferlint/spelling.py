"""Help with a mistyped name."""

from __future__ import annotations

from collections.abc import Iterable


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message that refuses `word`: the nearest choice, if any is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, list(choices), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
