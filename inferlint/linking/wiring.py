"""Which output feeds which input."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferlint.errors import InferlintError
from inferlint.linking.members import Member
from inferlint.text.spelling import did_you_mean


class Feed(NamedTuple):
    """The models are given by position."""

    source: int
    output: str
    target: int
    input: str

    @property
    def is_loop(self) -> bool:
        return self.target <= self.source

    @property
    def socket(self) -> tuple[int, str, bool]:
        """An input takes one value for the first run, and one from the run before."""
        return self.target, self.input, self.is_loop


def wiring(models: Sequence[Member], wires: Sequence[str]) -> list[Feed]:
    """As the user wired them. Any other input takes the nearest earlier output of its name."""
    wired: dict[tuple[int, str, bool], Feed] = {}
    for feed in (feed for wire in wires for feed in _feeds(models, wire)):
        if (first := wired.setdefault(feed.socket, feed)) != feed:
            one, other = (models[each.source].prefix + each.output for each in (first, feed))
            raise InferlintError(f"both {one!r} and {other!r} are wired to {feed.input!r}")
    namesakes = (
        Feed(source, name, target, name)
        for target, model in enumerate(models)
        for name in model.inputs
        for source in range(target)
        if name in models[source].outputs
    )
    feeds = {feed.socket: feed for feed in namesakes} | wired
    if not feeds:
        raise InferlintError("no output has the name of a later model's input; wire them as OUT=IN")
    return sorted(feeds.values(), key=lambda feed: (feed.is_loop, feed.source, feed.target))


def _feeds(models: Sequence[Member], wire: str) -> list[Feed]:
    left, _, right = (part.strip() for part in wire.partition("="))
    if not left or not right:
        raise InferlintError(f"the wire {wire!r} is not of the form OUT=IN")
    (sources, pattern), (targets, template) = _end(models, left), _end(models, right)
    if template.count("*") not in (0, pattern.count("*")):
        raise InferlintError(f"the wire {wire!r} needs as many * on the left as on the right")
    outputs = [(i, *pair) for i in sources for pair in _matches(models[i], pattern, template)]
    if not outputs:
        hint = did_you_mean(pattern, (name for i in sources for name in models[i].outputs))
        raise InferlintError(f"no model has an output {left!r}{hint}")
    feeds = [
        Feed(source, output, target, name)
        for source, output, name in outputs
        for target in _nearest(source, [i for i in targets if name in models[i].inputs])
    ]
    if not feeds:
        hint = did_you_mean(outputs[0][2], (name for i in targets for name in models[i].inputs))
        raise InferlintError(f"no model has an input {right!r}{hint}")
    return feeds


def _end(models: Sequence[Member], text: str) -> tuple[Sequence[int], str]:
    """The models that one end of a wire may be in, and its name. That may have a colon too."""
    head, _, name = text.partition(":")
    named = [i for i, model in enumerate(models) if name and head in (model.name, str(i + 1))]
    is_a_value = any(text in model.inputs or text in model.outputs for model in models)
    return (named[:1], name) if named and not is_a_value else (range(len(models)), text)


def _matches(model: Member, pattern: str, template: str) -> Iterator[tuple[str, str]]:
    """Each output that fits a pattern, and the template with what its stars stand for."""
    expression = re.compile("(.*)".join(map(re.escape, pattern.split("*"))), re.DOTALL)
    first, *pieces = template.split("*")
    for output in model.outputs:
        if match := expression.fullmatch(output):
            yield output, first + "".join(map(str.__add__, match.groups(), pieces))


def _nearest(source: int, targets: Sequence[int]) -> Sequence[int]:
    """All the later models or, if there are none, the last that is not later."""
    return [target for target in targets if target > source] or targets[-1:]
