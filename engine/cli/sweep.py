"""The `sweep` command."""

import json
import shlex
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..analysis.sweeps.exports import RUNS_CSV_BEGINNING, results_data, runs_csv
from ..analysis.sweeps.notes import plan_notes
from ..analysis.sweeps.one_run import ResultRow
from ..analysis.sweeps.plan import SEARCH_BUDGET, SweepPlan, SweepRequest
from ..analysis.sweeps.ray_runner import ray_cluster
from ..analysis.sweeps.results import Combination, SweepResults
from ..analysis.sweeps.running import Runner, is_finished, local_runner, run_sweep
from ..analysis.sweeps.tables import default_wait, undone_text
from ..analysis.sweeps.targets import COST, phrase, read_figure
from ..notation.errors import ScenarioError, refuse
from ..notation.limits import MAX_SWEEP_RUNS
from ..scenario.checks.validation import to_data
from ..scenario.model.figures import Figure
from .common import (
    INTERRUPTED,
    REFUSED,
    AsJson,
    Assignments,
    Force,
    open_scenario,
    read_settings,
    refusing,
    warn,
    warn_of,
)
from .output import refuse_another_kind, write_file
from .sweep_files import check_outputs, earlier_results, open_log, stored_results

_NOT_STORED = "To be able to resume a sweep, run it with -o FILE."


def sweep(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A scenario file, a preset's name, or a file from -o to resume.")
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH=VALUES", help="A setting and its values: a list such as 4,8,12, or 1m..10m:1m."),
    ] = None,
    share: Annotated[
        str | None,
        typer.Option(
            metavar="RESOURCE=TOTAL:STEP",
            help="Try every split of a total guarantee or nominal quota: gpu=64:8, or gpu@a100=64:8 for one flavor.",
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Run each combination on this many seeds.")] = 1,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help='Recommend settings for a target: "lowest cost with root.a\'s p95 wait under 5m".'
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(
            metavar="RUNS",
            help=f"Sample the grid with at most this many runs (up to {MAX_SWEEP_RUNS:,})."
            f" Default with a target: {SEARCH_BUDGET:,}.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="FIGURE", help="The figure to weigh against cost. Default: the target's, or p95 wait."),
    ] = None,
    assignments: Assignments = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Add each run to this file as it finishes.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every run's figures to this file.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write a report that works offline to this file.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=1024, help="Processes to use. Default: one for each core.")
    ] = None,
    ray_address: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Ray cluster: auto, HOST:6379 or ray://HOST:10001.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run a scenario over a grid of settings, and find the best of them."""
    settings = read_settings(assignments)
    with refusing(source):
        if workers and ray_address:
            raise refuse(
                "--workers", "A sweep on a Ray cluster uses all of its CPUs. Leave out --workers or --ray-address."
            )
        check_outputs(Path(source), {"-o": output, "--csv": csv, "--report": report})
        if not force:
            _refuse_other_kinds(csv, report)
        if results := stored_results(Path(source)):
            if vary or share or target or settings or output or budget or seeds != 1:
                raise refuse("", "A stored sweep resumes with its own options. To change them, name its scenario.")
            output = Path(source)
        else:
            data = to_data(open_scenario(source, settings))
            request = SweepRequest(
                scenario=data, vary=vary or (), share=share, seeds=seeds, budget=budget, target=target
            )
            results = earlier_results(SweepPlan(request), output, force=force)
        wait = read_against(against, results.plan)
    status = 0
    if not is_finished(results):
        for warning in plan_notes(results.plan):
            warn(f"Note: {warning}")
        runner = ray_cluster(ray_address) if ray_address is not None else local_runner(results.plan, workers)
        results, status = _run_and_log(results, runner, output, wait)
    written = [
        _write("--csv", csv, lambda: runs_csv(results)),
        _write("--report", report, lambda: _report_html(results, wait)),
    ]
    if as_json:
        typer.echo(json.dumps(results_data(results, wait, settings)))
    else:
        from .printer import Printer  # Rich is slow to load, and programs do not need it.
        from .sweep_tables import WIDTH_IN_A_FILE, print_sweep

        print_sweep(Printer(WIDTH_IN_A_FILE), results, wait, settings)
    raise typer.Exit(status or (0 if all(written) else REFUSED))


def _refuse_other_kinds(csv: Path | None, report: Path | None) -> None:
    if csv:
        refuse_another_kind(csv, RUNS_CSV_BEGINNING, "a sweep's table of runs")
    if report:
        from ..charts.report import REPORT_BEGINNING  # Plotly and pandas are slow to load.

        refuse_another_kind(report, REPORT_BEGINNING, "a Scalescope report")


def _report_html(results: SweepResults, wait: Figure) -> str:
    from ..charts.report.sweeps import sweep_report_html

    return sweep_report_html(results, wait)


def _write(flag: str, path: Path | None, content: Callable[[], str]) -> bool:
    """If one file cannot be written, the other file and the printed results must not be lost."""
    try:
        if path:
            write_file(path, content())
    except ScenarioError as error:
        warn_of(flag, error.problems)
        return False
    return True


def read_against(name: str | None, plan: SweepPlan) -> Figure:
    try:
        return default_wait(plan) if name is None else read_figure(name, plan.scenario)
    except ValueError as error:
        raise refuse("--against", str(error)) from None


def _run_and_log(
    results: SweepResults, runner: AbstractContextManager[Runner], output: Path | None, wait: Figure
) -> tuple[SweepResults, int]:
    """Returns the results so far, even if the sweep is stopped, and the exit status."""
    plan, rows, status = results.plan, results.rows, 0
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        with runner as run, open_log(results, output) if output else nullcontext() as log:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # After Ray has set a handler of its own.
            for row in run_sweep(plan, run, rows):
                if log:
                    log(row)
                rows.append(row)
                warn(_progress(plan, row, len(rows), wait))
    except KeyboardInterrupt:
        status = INTERRUPTED
    except ScenarioError as error:
        warn_of("sweep", error.problems)
        if not rows:
            raise typer.Exit(REFUSED) from None
        status = REFUSED
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
    if status:
        remedy = f"To resume: scalescope sweep {shlex.quote(str(output))}" if output else _NOT_STORED
        warn(f"Stopped after {len(rows):,} of {plan.runs:,} runs. {remedy}")
    return SweepResults(plan, rows), status


def _progress(plan: SweepPlan, row: ResultRow, done: int, wait: Figure) -> str:
    count = f"{done}/{plan.runs}" if row.seed in plan.seeds else "confirming"
    seed = f", seed {row.seed}" if len(plan.seeds) > 1 or row.seed not in plan.seeds else ""
    run = Combination((row,))
    figures = ", ".join(f"{phrase(each)} {each.spell(run.mean(each))}" for each in dict.fromkeys((COST, wait)))
    return f"[{count}] {plan.in_words(row.set)}{seed} -> {row.reason or f'{figures}, not done: {undone_text(run)}'}"
