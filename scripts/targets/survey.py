"""Probing one operator: first at random, then to refute each cause that the answers suggest."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from random import Random
from typing import NamedTuple

from inferlint.signatures import history
from inferlint.targets.match import Type
from inferlint.targets.operands import Operands, Origins
from scripts.targets.causes import Answer, Cause, find_causes
from scripts.targets.changes import (
    Change,
    at_opset,
    borrowing,
    dtype_changes,
    each_change,
    random_change,
    with_fields,
    with_supply,
)
from scripts.targets.probes import Built, Probe, build
from scripts.targets.traits import EMPTY, OPSET, Trait, has_all, traits_of

ROUNDS = 8
HOPELESS = 16
"""After so many refusals and nothing else, an operator is taken to be unknown to the runtime."""
NO_SUCH_OPERATOR = re.compile("No conversion rule found|Plugin not found|No importer registered")

Ask = Callable[[Built], str | None]
Record = tuple[Probe, Change | None, str]
"""What a journal keeps of a trial."""


class Trial(NamedTuple):
    probe: Probe
    change: Change | None
    """The last one that led to it."""
    complaint: str
    traits: frozenset[Trait]
    types: dict[str, list[Type]]
    """Those of the model's `inputs` and `outputs`, and of the `tensors` that its nodes give."""

    @property
    def blamable(self) -> frozenset[Trait]:
        """Runtimes so often refuse an empty tensor that nothing else is blamed beside one."""
        empty = frozenset(trait for trait in self.traits if trait.state == EMPTY)
        return empty if empty and self.complaint else self.traits

    @property
    def is_witness(self) -> bool:
        """A refusal says nothing of the operator if the nodes around it may be to blame."""
        return not self.complaint or not self.probe.is_inner or self.has_containers

    @property
    def has_containers(self) -> bool:
        return any("(" in (it.name or "") for it in self.types["tensors"])


class Survey:
    def __init__(self, ask: Ask, seeds: Sequence[Probe], records: Sequence[Record] = ()) -> None:
        self._ask, self._seeds = ask, seeds
        self._rng = Random(f"{seeds[0].op_type} {len(records)}")
        self.trials: list[Trial] = []
        self._seen: set[bytes] = set()
        for probe, change, complaint in records:
            if built := build(probe):
                self._seen.add(_digest(built))
                self.trials.append(Trial(probe, change, complaint, _traits(built), _types(built)))

    @property
    def records(self) -> list[Record]:
        return [(it.probe, it.change, it.complaint) for it in self.trials]

    @property
    def loaded(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.complaint]

    @property
    def has_subgraphs(self) -> bool:
        return any(it.kind == "GRAPH" for it in self._seeds[0].signature.attributes.values())

    @property
    def is_unknown(self) -> bool:
        """Whether the runtime says that it has no such operator, whatever the probe."""
        said = (NO_SUCH_OPERATOR.search(trial.complaint) for trial in self.trials)
        return bool(self.trials) and all(said)

    def explore(self, effort: float) -> None:
        """Ask about the seeds, about each new thing that one change brings, and at random."""
        signature = self._seeds[0].signature
        wanted = effort * min(6 + 6 * len(signature.inputs) + 5 * len(signature.attributes), 80)
        is_done = len(self.trials) >= max(wanted, 1) or self.is_unknown
        for seed in self._seeds:
            self._try(seed)
            self._try(with_supply(seed, range(1, len(seed.inputs)), "stored"))
        if not self.is_unknown:
            self._try(self._seeds[0]._replace(is_inner=True))
        for trial in self.loaded[:1]:
            for opset in (
                7,
                *(it.since for it in history(trial.probe.domain, trial.probe.op_type)),
            ):
                if not any(it.probe.opset == opset for it in self.loaded):
                    self._try(trial.probe, partial(at_opset, opset=opset))
        if is_done:
            return
        if not self.loaded and not self.is_unknown:
            for change in dtype_changes(self._seeds[0]):
                self._try(self._seeds[0], change)
        self._wander(int(wanted / 2))
        bases = sorted((it.probe for it in self.loaded), key=lambda probe: probe.is_inner)
        early = bases[: 2 * len(self._seeds)]
        for base in (*bases[:1], *self._rng.sample(early, min(len(early), 2))):
            self._sweep(base)
        if bases:
            self._sweep(at_opset(bases[0], history(bases[0].domain, bases[0].op_type)[-1].since))
        self._wander(int(wanted / 2))

    def _sweep(self, base: Probe) -> None:
        def is_new(call: Operands) -> bool:
            return not traits_of(call) <= known

        known = {trait for trial in self.loaded for trait in trial.traits}
        for change in each_change(base, self._rng) if base.signature else ():
            if (trial := self._try(base, change, is_new)) and not trial.complaint:
                known |= trial.traits

    def _wander(self, count: int) -> None:
        goal = len(self.trials) + count
        for _ in range(6 * count):
            loaded = self.loaded
            limit = 8 if self.is_unknown else HOPELESS + 4 * len(self._seeds)
            if len(self.trials) >= (goal if loaded else limit) or not self.trials:
                break
            pool = loaded if loaded and self._rng.random() < 0.75 else self.trials
            pool = pool[: 2 * len(self._seeds) + 4] if self._rng.random() < 0.4 else pool
            self._try(*self._neighbour(self._rng.choice(pool).probe))

    def _neighbour(self, probe: Probe) -> tuple[Probe, Change]:
        """Some calls are valid only after two changes."""
        kin = [*self._seeds, self._rng.choice(self.trials).probe]
        if self._rng.random() < 0.35:
            other = random_change(probe, kin, self._rng)(probe)
            probe = other if other.signature else probe
        return probe, random_change(probe, kin, self._rng)

    def causes(self, is_explained: Callable[[Trial], bool]) -> list[tuple[Cause, list[Trial]]]:
        """Each with the trials that are its evidence."""
        trials = [
            it for it in self.trials if it.is_witness and not (it.complaint and is_explained(it))
        ]
        found = find_causes([Answer(it.blamable, gist(it.complaint)) for it in trials])
        return [(cause, [trials[place] for place in cause.evidence]) for cause in found]

    def challenge(self, is_explained: Callable[[Trial], bool]) -> None:
        """Look for a probe that has a cause's traits and loads, until each has stood enough."""
        tested: set[frozenset[Trait]] = set()
        for _ in range(ROUNDS if self.loaded else 0):
            causes = self.causes(is_explained)
            untested = [each for each in causes if each[0].traits not in tested]
            for cause, evidence in untested:
                tested.add(cause.traits)
                rivals = [it.traits for it, _ in causes if it is not cause and it.lacks <= 0]
                self._refute(cause, evidence, rivals)
            if not untested:
                break

    def _refute(self, cause: Cause, evidence: list[Trial], rivals: list[frozenset[Trait]]) -> None:
        is_of_a_dtype = all(trait.term.endswith(".dtype") for trait in cause.traits)
        wanted = max(cause.lacks + (2 if is_of_a_dtype else 6 + 4 * len(cause.traits)), 0)
        suspects = set(cause.suspects)

        def is_at_fault(call: Operands) -> bool:
            return has_all(call, cause.traits) and not any(has_all(call, it) for it in rivals)

        def is_wanted(call: Operands) -> bool:
            return is_at_fault(call) and (wanted > 0 or not has_all(call, suspects))

        for opset in (trait.value for trait in cause.traits if trait.subject == OPSET):
            for trial in self.loaded[:3]:
                self._try(trial.probe, partial(at_opset, opset=opset), is_at_fault)
        for candidate in islice(self._like(evidence), 6 * wanted + 100 * bool(suspects)):
            if trial := self._try(*candidate, is_wanted):
                if not trial.complaint:
                    return
                if trial.is_witness:
                    wanted, suspects = wanted - 1, suspects & trial.traits
            if wanted <= 0 and not suspects:
                return

    def _like(self, evidence: list[Trial]) -> Iterator[tuple[Probe, Change]]:
        """Refused probes in other circumstances, and those that load made more like them."""
        rng, loaded = self._rng, self.loaded
        first = rng.choice(evidence).probe
        yield first, partial(with_fields, is_inner=not first.is_inner)
        yield first, partial(with_supply, places=range(1, len(first.inputs)), supply="stored")
        unstored = [i for i, it in enumerate(first.inputs) if i and it and it.supply != "stored"]
        yield first, partial(with_supply, places=unstored, supply="copied")
        while True:
            refused, way = rng.choice(evidence), rng.random()
            plain = loaded[: 2 * len(self._seeds)] if rng.random() < 0.5 else loaded
            good = rng.choice(plain).probe._replace(is_inner=False)
            if way < 0.2 and refused.change:
                yield good, refused.change
            elif way < 0.5:
                yield good, borrowing(refused.probe, rng)
            elif way < 0.65:
                yield refused.probe, borrowing(good, rng)
            else:
                yield self._neighbour(refused.probe)

    def _try(
        self,
        probe: Probe,
        change: Change | None = None,
        is_wanted: Callable[[Operands], bool] = bool,
    ) -> Trial | None:
        """None if the changed probe is invalid, asked before, not wanted, or gets no answer."""
        probe = change(probe) if change else probe
        if (built := build(probe)) is None:
            return None
        digest = _digest(built)
        if digest in self._seen or not is_wanted(Operands.of(built.step, Origins())):
            return None
        self._seen.add(digest)
        if (complaint := self._ask(built)) is None:
            return None
        self.trials.append(Trial(probe, change, complaint, _traits(built), _types(built)))
        return self.trials[-1]


@cache
def gist(complaint: str) -> str:
    """A complaint without what differs between probes of one fault."""
    sources = re.findall(r"\w+\.(?:cpp|cc|hpp|h):\d+", complaint)
    return " ".join(sources) or re.sub(r"\d+|\[.*?\]", "", complaint)[:160]


def _digest(built: Built) -> bytes:
    return hashlib.sha256(built.model.SerializeToString()).digest()


def _traits(built: Built) -> frozenset[Trait]:
    return traits_of(Operands.of(built.step, Origins()))


def _types(built: Built) -> dict[str, list[Type]]:
    main = built.analysis.main
    places = {"inputs": dict(main.graph.inputs), "outputs": main.graph.outputs}
    places["tensors"] = main.producers
    return {key: [Type.of(main.type_of(name)) for name in names] for key, names in places.items()}
