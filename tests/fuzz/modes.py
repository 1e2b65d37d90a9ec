"""The experiments. Each takes a seed and gives a tally. `show` gets the model before it is run."""

from tests.fuzz.breaks import break_one_thing
from tests.fuzz.builder import SYMBOLS
from tests.fuzz.fixes import batches, folds
from tests.fuzz.graphs import add_refused_node, graph
from tests.fuzz.oracle import Oracle
from tests.fuzz.tally import Tally
from tests.fuzz.trial import Trial

SIZES = (0, 1, 1, 2, 3, 4, 5, 7, 8, 12)
MAX_WITNESS = 40


def shapes(seed, show=None):
    """Whatever is reported of a graph must hold in each run of it that onnxruntime completes."""
    b, _ = graph(seed, most_steps=4)
    if b.rng.random() < 0.1:
        add_refused_node(b)
    if show:
        show(b.model())
    trial = Trial(seed, b)
    if trial.oracle.loads:
        for sizes in (b.sizes, *_other_sizes(b, trial.checked), *_witnesses(b, trial.checked)):
            trial.run(sizes)
    return trial.tally


def verdicts(seed, show=None):
    """With one thing broken in a graph, inferlint must object exactly if onnxruntime does."""
    b, centre = graph(seed, most_steps=1)
    if b.rng.random() < 0.5:
        b.make_static()
    sound = b.model()
    if centre is None or Oracle(sound).refusal(b.feeds(sound, b.sizes)):
        return Tally()
    change = break_one_thing(b, centre)
    if show:
        show(b.model())
    trial = Trial(seed, b, f" [{change}]")
    if refusal := trial.run(b.sizes):
        trial.expect_objection(refusal, b.sizes, centre.name)
    return trial.tally


MODES = {"shapes": shapes, "verdicts": verdicts, "batches": batches, "folds": folds}


def _other_sizes(b, checked):
    """Few runs would succeed if every symbol of a fragment changed at once."""
    used = list(checked.analysis.inputs.by_name)
    some = (b.rng.sample(used, min(count, len(used))) for count in (1, 1, 1, 2, 3))
    for names in (SYMBOLS, SYMBOLS, *some) if used else ():
        yield b.sizes | {name: b.rng.choice(SIZES) for name in names}


def _witnesses(b, checked):
    for found in checked.report.diagnostics:
        if found.witness and max(found.witness.values()) < MAX_WITNESS:
            yield b.sizes | dict(found.witness)
