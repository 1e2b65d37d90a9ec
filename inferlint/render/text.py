"""Diagnostics for people: in full, as a compiler prints them, or one a line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from click import style

from inferlint.codes import SEVERITIES
from inferlint.diagnostics import Diagnostic, details, in_full, joined, label, location
from inferlint.render import Outcome
from inferlint.render.standings import table
from inferlint.text.spelling import counted
from inferlint.text.terminal import printable


def full(outcomes: Sequence[Outcome]) -> str:
    blocks = [block(found) for outcome in outcomes for found in outcome.diagnostics]
    return "\n\n".join([*blocks, _ending(outcomes)])


def concise(outcomes: Sequence[Outcome]) -> str:
    lines = [_line(found) for outcome in outcomes for found in outcome.diagnostics]
    return "\n".join([*lines, _ending(outcomes)])


def block(found: Diagnostic) -> str:
    """One diagnostic, with all that it has to say."""
    return in_full(found, style)


def standalone(found: Diagnostic) -> str:
    """One diagnostic without colour, for a system that shows its file, code and severity."""
    node = f"{joined(found.path)}: " if found.node else ""
    source = f" ({found.source})" if found.source else ""
    return "\n".join([printable(f"{node}{found.message}{source}"), *details(found)])


def _ending(outcomes: Sequence[Outcome]) -> str:
    return "\n\n".join(filter(None, (_summary(outcomes), table(outcomes))))


def _summary(outcomes: Sequence[Outcome]) -> str:
    """Nothing if no file could be checked: the line for each has said it all."""
    counts = Counter[str](found.severity for outcome in outcomes for found in outcome.diagnostics)
    tally = [counted(counts[severity], severity) for severity in SEVERITIES if counts[severity]]
    failed = sum(outcome.failure is not None for outcome in outcomes)
    unchecked = f"{counted(failed, 'file')} could not be checked"
    if failed == len(outcomes):
        return ""
    verdict = ", ".join(tally if counts["error"] else [style("no errors", "green"), *tally])
    checked = f"Checked {counted(len(outcomes) - failed, 'model')}: {verdict}"
    summary = f"{checked}; {unchecked}." if failed else f"{checked}."
    return "\n".join(filter(None, [summary, _hidden(outcomes), _fixable(outcomes)]))


def _hidden(outcomes: Sequence[Outcome]) -> str:
    sentences = []
    if any(outcome.accepted is not None for outcome in outcomes):
        new = sum(len(outcome.diagnostics) for outcome in outcomes)
        accepted = sum(len(outcome.accepted or ()) for outcome in outcomes)
        gone = sum(outcome.gone for outcome in outcomes)
        sentences.append(f"Baseline: {new:,} new, {accepted:,} accepted, {gone:,} gone.")
    if ignored := sum(len(outcome.ignored) for outcome in outcomes):
        sentences.append(f"Ignored {counted(ignored, 'finding')}.")
    if unchecked := sum(outcome.unchecked for outcome in outcomes):
        sentences.append(f"What is not shown left {counted(unchecked, 'value')} unchecked.")
    return " ".join(sentences)


def _fixable(outcomes: Sequence[Outcome]) -> str:
    fixes = Counter(found.fix for outcome in outcomes for found in outcome.diagnostics)
    safe, unsafe = fixes["safe"], fixes["unsafe"]
    if not safe:
        return f"`inferlint fix --unsafe` repairs {unsafe:,} of them." if unsafe else ""
    more = f", and with --unsafe {unsafe:,} more" if unsafe else ""
    return f"`inferlint fix` repairs {safe:,} of them{more}."


def _line(found: Diagnostic) -> str:
    count = f" ({found.count:,} nodes)" if found.others else ""
    return f"{location(found)}: {label(found, style)}: {printable(found.message)}{count}"
