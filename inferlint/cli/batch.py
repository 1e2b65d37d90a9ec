"""Checks many files, in parallel when that pays. One that fails does not stop the others."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import click

from inferlint.cli.failures import failure
from inferlint.cli.options import Options
from inferlint.errors import InferlintError
from inferlint.passes.unknowns import unknowns
from inferlint.project.names import Names
from inferlint.render import Outcome
from inferlint.serving import check_served

if TYPE_CHECKING:
    from inferlint.standings import Standing

Checked: TypeAlias = tuple[Outcome, Names | None]
"""What came of a file, and the names in its model if it was read."""

# Work is estimated in bytes of graph. Checking a megabyte takes about as long as starting a pool.
_LEAST_WORK, _MOST_WORK = 10_000, 1_000_000  # Of one file: a larger one is mostly weights.
_WORTH_A_POOL = 1_500_000
_ERASE_LINE_ABOVE = "\x1b[A\x1b[2K"


def check_all(paths: Sequence[Path], options: Options, jobs: int | None) -> list[Checked]:
    """In the order of `paths`. With no number of `jobs`, long work gets one for each CPU."""
    is_long = len(paths) > 1 and sum(map(_work, paths)) > _WORTH_A_POOL
    workers = min(len(paths), jobs or (_cpus() if is_long else 1))
    check = partial(_check, options)
    results = _in_pool(check, paths, workers) if workers > 1 else map(check, paths)
    if not (is_long and sys.stderr.isatty()):
        return list(results)
    with click.progressbar(results, len(paths), "Checking", show_pos=True, file=sys.stderr) as bar:
        checked = list(bar)
    click.echo(_ERASE_LINE_ABOVE, err=True, nl=False, color=True)
    return checked


def _check(options: Options, path: Path) -> Checked:
    gc.collect(0)  # The file before. `main` turns automatic collection off.
    names = None
    try:
        job = options.job(path)
        names = job.names
        result = job.check(None if options.targets else job.settings.target)
        diagnostics = list(result.diagnostics)
        standings: Sequence[Standing] = ()
        if options.targets:
            from inferlint.standings import against

            diagnostics, standings = against(result, options.targets)
        diagnostics += check_served(job.model)
        ignored = [found for found in diagnostics if not job.settings.counts(found)]
        unknown = len(unknowns(result.analysis))
        return Outcome(
            path, job.settings.judge(diagnostics), None, standings, ignored, unknown
        ), names
    except Exception as error:
        reason = failure(error)
        return Outcome(path, (), reason if str(path) in reason else f"{path}: {reason}"), names


def _in_pool(
    check: Callable[[Path], Checked], paths: Sequence[Path], workers: int
) -> Iterator[Checked]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    with ProcessPoolExecutor(workers, initializer=_start_worker) as pool:
        try:
            futures = [pool.submit(check, path) for path in paths]
            yield from (future.result() for future in futures)
        except BrokenProcessPool as error:
            raise InferlintError("a worker process was killed; try --jobs 1") from error
        except BaseException:
            for worker in set(active_children()) - others:
                worker.terminate()
            raise


def _start_worker() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the pool.
    gc.disable()


def _work(path: Path) -> int:
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return max(_LEAST_WORK, min(size, _MOST_WORK))


def _cpus() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
