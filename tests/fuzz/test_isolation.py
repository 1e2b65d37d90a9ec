import os
import signal
from collections import Counter

import pytest

from tests.fuzz import isolation
from tests.fuzz.tally import CONTRADICTION, LOST, Tally


def crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def hang():
    while True:
        pass


def throw():
    raise KeyError("no such rule")


@pytest.mark.parametrize(
    ("mishap", "kind", "text"),
    [(crash, LOST, "SIGSEGV"), (hang, LOST, "hung"), (throw, CONTRADICTION, "no such rule")],
)
def test_a_mishap_costs_one_seed(mishap, kind, text, monkeypatch):
    monkeypatch.setattr(isolation, "CPU_SECONDS", 0.2)
    tally = isolation.total(
        lambda seed: mishap() if seed == 2 else Tally(Counter(graphs=1)), range(5)
    )
    (finding,) = tally.findings
    assert (finding.kind, finding.seed, tally.counts["graphs"]) == (kind, 2, 4)
    assert text in finding.text
