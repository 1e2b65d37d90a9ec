"""The long fuzz run: `python -m tests.fuzz MODE FIRST_SEED [COUNT]`."""

import argparse
import sys
from functools import partial

import onnx

from tests.fuzz.isolation import tallies
from tests.fuzz.modes import MODES
from tests.fuzz.tally import CONTRADICTION, Tally


def show(model):
    print(onnx.printer.to_text(model), flush=True)


def main():
    parser = argparse.ArgumentParser("python -m tests.fuzz")
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", help="without it, one model is printed")
    mode, first, count = vars(parser.parse_args()).values()
    experiment = MODES[mode] if count else partial(MODES[mode], show=show)
    whole = Tally()
    for tally in tallies(experiment, range(first, first + (count or 1))):
        whole.add(tally)
        for finding in tally.findings:
            print(finding, flush=True)
    print(whole)
    return bool(whole.found(CONTRADICTION))


if __name__ == "__main__":
    sys.exit(main())
