"""From the answers to one operator's probes, the traits that together make a runtime refuse it.

A set of probes is an integer with a bit for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scripts.targets.traits import Trait

MAX_TRAITS = 4
BEAM = 24


class Answer(NamedTuple):
    traits: frozenset[Trait]
    complaint: str
    """Without its numbers and names. It is empty if the runtime loads the probe."""


class Cause(NamedTuple):
    """No probe that has all these traits was loaded."""

    traits: frozenset[Trait]
    evidence: Sequence[int]
    """The places of the refusals that no other cause explains."""
    suspects: Sequence[Trait]
    """Unusual traits that all its refusals have too, and that may be to blame, rarest first."""

    @property
    def safest(self) -> frozenset[Trait]:
        """With the suspects that no probe has cleared."""
        told = {it.subject for it in self.traits if it.state != "given"}
        return self.traits | {*[it for it in self.suspects if it.subject not in told][:2]}

    @property
    def lacks(self) -> int:
        """How many more refusals it takes to be believed. Chance favours the more involved."""
        return 1 + 3 * len(self.traits) - len(self.evidence)


def find_causes(answers: Sequence[Answer]) -> list[Cause]:
    having: dict[Trait, int] = defaultdict(int)
    saying: dict[str, int] = defaultdict(int)
    for place, (traits, complaint) in enumerate(answers):
        saying[complaint] |= 1 << place
        for trait in traits:
            having[trait] |= 1 << place
    loaded = saying[""]
    everything = (1 << len(answers)) - 1
    refused = everything & ~loaded

    candidates: dict[frozenset[Trait], int] = {}
    unexplained = refused
    for place, (traits, complaint) in enumerate(answers):
        if unexplained >> place & 1:
            own = {trait: having[trait] for trait in traits}
            if found := _widest(own, everything, loaded, unexplained & saying[complaint], refused):
                candidates[found[0]] = found[1]
                unexplained &= ~(found[1] & saying[complaint])

    def others(traits: frozenset[Trait]) -> int:
        union = 0
        for other, covered in candidates.items():
            union |= covered if other != traits else 0
        return union

    for traits in sorted(candidates, key=lambda it: (candidates[it].bit_count(), -_cost(it))):
        if not candidates[traits] & ~others(traits):
            del candidates[traits]
    causes = []
    for traits, covered in candidates.items():
        alone = covered & ~others(traits)
        places = [place for place in range(len(answers)) if alone >> place & 1]
        counts = {it: (having[it] & loaded).bit_count() for it in answers[places[0]].traits}
        suspects = [
            it
            for it in sorted(counts.keys() - traits, key=lambda it: (counts[it], it.cost, it[0]))
            if it.is_unusual
            and covered & having[it] == covered
            and 3 * counts[it] < loaded.bit_count()
        ]
        causes.append(Cause(traits, places, suspects))
    return causes


def _cost(traits: frozenset[Trait]) -> float:
    return sum(sorted(trait.cost for trait in traits))


def _widest(
    having: dict[Trait, int], everything: int, loaded: int, wanted: int, refused: int
) -> tuple[frozenset[Trait], int] | None:
    """Of one refusal's traits, those that no loaded probe has, and most of the wanted ones do."""
    distinct: dict[int, Trait] = {}
    for trait in sorted(having, key=lambda it: (it.cost, it.condition, it.state)):
        distinct.setdefault(having[trait], trait)
    best, best_merit = None, 0.0
    beam: list[tuple[frozenset[Trait], int]] = [(frozenset(), everything)]
    for _ in range(MAX_TRAITS):
        wider: dict[int, frozenset[Trait]] = {}
        for traits, covered in beam:
            for probes, trait in distinct.items():
                left, more = covered & probes, traits | {trait}
                if not left & loaded:
                    count = (left & wanted).bit_count() + (left & refused).bit_count() / 100
                    if (merit := count / _cost(more)) > best_merit:
                        best, best_merit = (more, left), merit
                elif left & loaded != covered & loaded:
                    wider.setdefault(left, more)
        ranked = sorted(wider, key=lambda it: -_promise(it & wanted, it & loaded))
        beam = [(wider[it], it) for it in ranked[:BEAM]]
    return best


def _promise(wanted: int, loaded: int) -> float:
    return wanted.bit_count() ** 2 / (wanted.bit_count() + loaded.bit_count())
