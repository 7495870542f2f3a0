"""Runs a sweep, in this process or in a pool of processes. `ray_runner` runs it on a Ray cluster."""

import json
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from threading import Thread
from typing import Any

from ...notation.errors import refuse
from .one_run import CURRENT, PlannedRun, ResultRow, run_one
from .plan import SweepPlan, SweepRequest
from .recommendation import recommend
from .results import SweepResults

Runner = Callable[[str, Iterable[str]], Iterator[str]]
"""Takes a scenario and planned runs, and yields result rows as they finish. All three are JSON."""


def in_process(scenario: str, planned_runs: Iterable[str]) -> Iterator[str]:
    return (run_one(scenario, planned) for planned in planned_runs)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(workers: int) -> Iterator[Runner]:
    """Leaving it ends the workers at once, even in mid-run."""
    others = set(multiprocessing.active_children())

    def runner(scenario: str, planned_runs: Iterable[str]) -> Iterator[str]:
        try:
            # With a second run queued for each, no worker waits while a row is handled.
            yield from as_finished(
                lambda planned: pool.submit(run_one, scenario, planned), planned_runs, lambda: 2 * workers
            )
        except BrokenProcessPool:
            problem = "A worker process was killed, perhaps because memory ran out. Try fewer workers."
            raise refuse("", problem) from None

    with ProcessPoolExecutor(workers, initializer=_become_worker) as pool:
        try:
            yield runner
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def as_finished(
    submit: Callable[[str], Future[str]], planned_runs: Iterable[str], most: Callable[[], int]
) -> Iterator[str]:
    """Only `most()` runs are handed out at a time."""
    waiting, running = iter(planned_runs), set[Future[str]]()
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


def local_runner(plan: SweepPlan, workers: int | None = None) -> AbstractContextManager[Runner]:
    """By default it uses every core."""
    workers = min(workers or usable_cores(), plan.runs)
    return nullcontext(in_process) if workers == 1 else process_pool(workers)


def is_finished(results: SweepResults) -> bool:
    recommendation = recommend(results)
    return results.is_searched and not (recommendation and recommendation.wanted)


def run_sweep(plan: SweepPlan, runner: Runner, done: Iterable[ResultRow] = ()) -> Iterator[ResultRow]:
    """Yields the missing rows as they finish: the current settings, the search, then the confirmation."""
    scenario, rows = json.dumps(plan.request.scenario), list(done)
    planned_runs: Iterable[PlannedRun] = SweepResults(plan, rows).missing([CURRENT, *plan.numbers], plan.seeds)
    while planned_runs:
        for text in runner(scenario, (planned.model_dump_json() for planned in planned_runs)):
            rows.append(ResultRow.model_validate_json(text))
            yield rows[-1]
        recommendation = recommend(SweepResults(plan, rows))
        planned_runs = recommendation.wanted if recommendation else []


def stream_sweep(argument: dict[str, Any]) -> Iterator[str]:
    """For a worker process. The argument has a `request`, the `rows` done as JSON, and perhaps `workers`."""
    plan = SweepPlan(SweepRequest(**argument["request"]))
    with local_runner(plan, argument.get("workers")) as runner:
        for row in run_sweep(plan, runner, map(ResultRow.model_validate_json, argument["rows"])):
            yield row.model_dump_json()
