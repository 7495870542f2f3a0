"""Carries a sweep out."""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from .plan import Plan, Request
from .recommendation import recommend
from .results import Results
from .runners import Runner, in_process, process_pool, usable_cores
from .trials import CURRENT, Row, Trial


def local_runner(plan: Plan, workers: int | None = None) -> AbstractContextManager[Runner]:
    """By default it uses every core."""
    workers = min(workers or usable_cores(), plan.runs)
    return nullcontext(in_process) if workers == 1 else process_pool(workers)


def is_finished(results: Results) -> bool:
    recommendation = recommend(results)
    return results.is_searched and not (recommendation and recommendation.wanted)


def run_sweep(plan: Plan, runner: Runner, done: Iterable[Row] = ()) -> Iterator[Row]:
    """The rows that are not yet done, as they finish: the current settings, the search, then the confirmation."""
    scenario, rows = json.dumps(plan.request.scenario), list(done)
    trials: Iterable[Trial] = Results(plan, rows).missing([CURRENT, *plan.numbers], plan.seeds)
    while trials:
        for text in runner(scenario, (trial.model_dump_json() for trial in trials)):
            rows.append(Row.model_validate_json(text))
            yield rows[-1]
        recommendation = recommend(Results(plan, rows))
        trials = recommendation.wanted if recommendation else []


def stream_sweep(argument: dict[str, Any]) -> Iterator[str]:
    """For the dashboard's background work. The argument has a `request`, and the `rows` done, as JSON."""
    plan = Plan(Request(**argument["request"]))
    with local_runner(plan) as runner:
        for row in run_sweep(plan, runner, map(Row.model_validate_json, argument["rows"])):
            yield row.model_dump_json()
