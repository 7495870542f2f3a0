"""Where a sweep's runs take place: in this process, or in a pool of processes. `ray_runner` has the third way."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from threading import Thread

from ...notation.errors import refuse
from .trials import run_trial

Runner = Callable[[str, Iterable[str]], Iterator[str]]
"""From a scenario and its trials to their rows, in the order in which they finish. All three are JSON."""


def in_process(scenario: str, trials: Iterable[str]) -> Iterator[str]:
    return (run_trial(scenario, trial) for trial in trials)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(workers: int) -> Iterator[Runner]:
    """Leaving it ends the workers at once, even in mid-run."""
    others = set(multiprocessing.active_children())

    def runner(scenario: str, trials: Iterable[str]) -> Iterator[str]:
        try:
            # With a second trial queued for each, no worker waits while a row is dealt with.
            yield from as_finished(lambda trial: pool.submit(run_trial, scenario, trial), trials, lambda: 2 * workers)
        except BrokenProcessPool:
            raise refuse("", "A worker was killed, perhaps for want of memory. Try fewer workers.") from None

    with ProcessPoolExecutor(workers, initializer=_become_worker) as pool:
        try:
            yield runner
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def as_finished(submit: Callable[[str], Future[str]], trials: Iterable[str], most: Callable[[], int]) -> Iterator[str]:
    """Only `most()` trials are handed out at a time."""
    waiting, running = iter(trials), set[Future[str]]()
    while running := running | set(map(submit, islice(waiting, max(most() - len(running), 0)))):
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        for future in finished:
            yield future.result()


def _become_worker() -> None:
    # Ctrl-C reaches every process of the terminal, and is for the parent to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed outright cannot end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
