"""From the causes of refusals to the limits of a target file."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from inferlint.text.spelling import each_of, one_of
from scripts.targets.document import Table
from scripts.targets.traits import OPSET, Trait, negated

Traits = frozenset[Trait]


def limits(causes: Iterable[Traits], loaded: Sequence[Traits]) -> Iterator[Table]:
    """Causes that differ only in the value of one term become one limit."""
    groups: dict[tuple[Traits, str], list[Trait]] = defaultdict(list)
    for traits in map(_without_implied, causes):
        main = min(traits, key=_urgency)
        groups[traits - {main}, main.term if _is_equality(main) else repr(main)].append(main)
    for (rest, _), mains in groups.items():
        circumstances = sorted(rest, key=_urgency)
        needs, reason = _needs(mains, [it for it in loaded if rest <= it] or loaded)
        if circumstances:
            reason += " if " + each_of(f"{it.subject} is {it.state}" for it in circumstances)
        table = {it.term: it.value for it in (*mains, *circumstances) if it.subject == OPSET}
        if when := " and ".join(filter(None, (it.condition for it in circumstances))):
            table["when"] = when
        yield table | {"needs": needs, "reason": reason}


def _without_implied(traits: Traits) -> Traits:
    """What is said of an input or an attribute is only true if that is given."""

    def is_implied(trait: Trait) -> bool:
        others = (it.subject for it in traits if it != trait)
        is_named = any(trait.subject in subject.split() for subject in others)
        return trait.state == "given" and is_named

    return frozenset(it for it in traits if not is_implied(it))


def _is_equality(trait: Trait) -> bool:
    return bool(trait.term) and trait.subject != OPSET


def _urgency(trait: Trait) -> tuple[bool, bool, float, str]:
    """What a user can most easily change comes first."""
    is_of_dtype = trait.term.endswith(".dtype")
    return trait.subject == OPSET, not is_of_dtype, trait.cost, trait.condition + trait.state


def _needs(mains: Sequence[Trait], loaded: Sequence[Traits]) -> tuple[str, str]:
    first = mains[0]
    if not _is_equality(first):
        return negated(
            first.condition
        ) if first.condition else "False", f"{first.subject} to be {first.opposite}"
    refused = sorted(trait.value for trait in mains)
    needs = f"{first.term} not in {json.dumps(refused)}"
    if len(refused) == 1:
        needs = negated(first.condition)
    seen = {it.value for traits in loaded for it in traits if it.term == first.term}
    taken = sorted(seen - {*refused})
    if taken and len(refused) > max(len(taken), 3):
        return needs, f"{first.subject} to be {one_of(taken)}"
    return needs, f"{first.subject} not to be {one_of(refused)}"
