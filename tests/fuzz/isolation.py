"""Seeds run in child processes, since onnxruntime crashes or hangs on some models."""

import faulthandler
import multiprocessing
import resource
import signal
import traceback

from tests.fuzz.tally import CONTRADICTION, LOST, Finding, Tally

BATCH = 100
CPU_SECONDS = 8
WALL_SECONDS = 120
MAX_BYTES = 2**32
PROCESSES = multiprocessing.get_context("fork")  # A child need not gather the fragments again.


def tallies(experiment, seeds):
    """The tally of each seed, in order."""
    pending = list(seeds)
    while pending:
        for tally in _batch(experiment, pending[:BATCH]):
            del pending[0]
            yield tally


def total(experiment, seeds):
    whole = Tally()
    for tally in tallies(experiment, seeds):
        whole.add(tally)
    return whole


def _batch(experiment, seeds):
    """It ends early, after a seed that the child does not survive."""
    receiver, sender = PROCESSES.Pipe(duplex=False)
    child = PROCESSES.Process(target=_work, args=(experiment, seeds, sender))
    child.start()
    sender.close()
    try:
        for seed in seeds:
            if (tally := _receive(receiver)) is None:
                child.join(1)
                yield Tally(findings=[Finding(LOST, seed, "onnxruntime", _fate(child.exitcode))])
                return
            yield tally
    finally:
        child.kill()
        child.join()
        receiver.close()


def _receive(receiver):
    try:
        return receiver.recv() if receiver.poll(WALL_SECONDS) else None
    except EOFError:
        return None


def _fate(code):
    if code in (None, -signal.SIGPROF):
        return "it hung"
    return f"it died of {signal.Signals(-code).name}" if code < 0 else f"it exited with {code}"


def _work(experiment, seeds, sender):
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)  # Its signal ends the process.
        try:
            tally = experiment(seed)
        except Exception:
            tally = Tally(findings=[Finding(CONTRADICTION, seed, "Python", traceback.format_exc())])
        sender.send(tally)
