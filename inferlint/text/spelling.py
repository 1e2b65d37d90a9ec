"""Words in messages: lists, counts, and the name that was meant."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message that refuses `word`: the nearest choice, if any is near."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def first_few(names: Sequence[str], limit: int) -> str:
    """`a, b, ...`."""
    return ", ".join([*names[:limit], "..."] if len(names) > limit else names)


def one_of(choices: Iterable[object]) -> str:
    """`a, b or c`."""
    return _listing(choices, "or")


def each_of(items: Iterable[object]) -> str:
    """`a, b and c`."""
    return _listing(items, "and")


def _listing(items: Iterable[object], word: str) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def spelled(sizes: Mapping[str, int]) -> str:
    """`batch = 2, seq = 3`."""
    return ", ".join(f"{name} = {size}" for name, size in sizes.items())


def counted(count: int, noun: str) -> str:
    """`1 error`, `2 errors`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
