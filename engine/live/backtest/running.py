"""One backtest, from its files to its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...analysis.backtested import backtest_sentence, section_fingerprints
from ...importing.files import File
from ...notation.durations import TICKS_PER_SECOND, format_clock, ticks
from ...notation.errors import refuse
from ...notation.phrases import counted
from ...run import Run, simulate
from ...scenario.editing.paths import with_settings
from ...scenario.imported.caveats import caveats
from ...scenario.model.backtests import BacktestRecord
from ...scenario.model.scenario import Scenario
from ...tables.node_counts import NodeCounts, read_node_counts
from ..reader import Source
from .evidence import Evidence, from_files, from_recording
from .history import History, history_of, without_waits
from .judging import Error, Judge, Parting, Timeline

_LEAST_SHARE_OF_USE = 0.05
"""A smaller queue's error is in the table, but does not decide the verdict."""
_NO_OBSERVATIONS = (
    "Nothing here says what really happened. Give a recording from scalescope watch, a job trace that has both "
    "arrival and start times, or counts of nodes."
)


@dataclass(frozen=True)
class Result:
    """Plain data, so that it can come from a worker."""

    name: str
    duration: float
    sentence: str
    is_poor: bool
    errors: list[Error]
    timelines: list[Timeline]
    parting: Parting | None
    notes: list[str]
    resource: str
    ask_noun: str
    by_namespace: bool

    def error(self, path: str) -> float:
        """That of the figure with this path, as a share of what was observed."""
        return next(each.share for each in self.errors if each.figure.path == path)

    def to_data(self) -> dict[str, Any]:
        errors = {
            each.figure.path: {"observed": each.observed, "simulated": each.simulated, "error": round(each.share, 6)}
            for each in self.errors
        }
        parting = self.parting and vars(self.parting) | {"time": self.parting.time / TICKS_PER_SECOND}
        verdict = {"backtest": self.sentence, "poor": self.is_poor}
        return {"duration": self.duration, **verdict, "figures": errors, "parting": parting, "notes": self.notes}


@dataclass(frozen=True)
class Backtest:
    scenario: Scenario
    """It remembers this backtest."""
    run: Run
    result: Result


def backtest(
    recording: Source | None,
    files: Sequence[File] = (),
    settings: Mapping[str, object] | None = None,
    node_counts: File | None = None,
) -> Backtest:
    """Without a recording, the work is that of the files. Raises `ScenarioError`."""
    counts = read_node_counts(node_counts.name, node_counts.content) if node_counts else None
    evidence = from_files(files) if recording is None else from_recording(recording, files)
    scenario = with_settings(evidence.scenario, settings) if settings else evidence.scenario
    observed, notes = evidence.observe(scenario), list(evidence.notes)
    if observed.stays is None and not counts:
        raise refuse("", _NO_OBSERVATIONS)
    length = _length(evidence, scenario, counts)
    scenario = with_settings(scenario, {"duration": length}) if scenario.duration != length else scenario
    run = simulate(scenario)
    simulated = history_of(run)
    if evidence.jobs is not None:
        simulated.stays = [each for each in simulated.stays or () if each.job in evidence.jobs]
    if evidence.made_later:
        simulated.stays = without_waits(simulated.stays or (), evidence.made_later)
    if counts:
        notes += _observe_counts(observed, counts, evidence.began_at, run.end, simulated.node_prices)
    observed.gaps, observed.node_gaps = (
        [(start, min(stop, run.end)) for start, stop in gaps if start < run.end]
        for gaps in (observed.gaps, observed.node_gaps)
    )
    judge = Judge(observed, simulated, run.end)
    errors, (timelines, parting) = judge.errors(), judge.timelines()
    unseen = sum(stop - start for start, stop in (observed.gaps if observed.stays else observed.node_gaps))
    if observed.gaps:
        notes.append("The gaps are left out of every figure, with each wait that touches one.")
    if dropped := sum(each.placed is None and each.ended is not None for each in simulated.stays or ()):
        notes.append(
            f"In the model, {counted(dropped, 'wait')} ended with a deletion. The scenario's other results count "
            "such a wait to the end of the run, so their waits are longer than these."
        )
    record = _record(scenario, errors, judge.resource, max(run.end - unseen, 0) / TICKS_PER_SECOND)
    scenario = scenario.model_copy(update={"backtest": record})
    notes = list(filter(None, [scenario.description if recording else "", run.stop_notice, *notes, *caveats(scenario)]))
    verdict = scenario.name, run.duration, backtest_sentence(scenario), record.is_poor
    words = judge.resource, scenario.placement.ask_noun, scenario.groups().are_namespaces
    return Backtest(scenario, run, Result(*verdict, errors, timelines, parting, notes, *words))


def _length(evidence: Evidence, scenario: Scenario, counts: NodeCounts | None) -> float:
    """As long as there are observations, unless a setting makes it shorter."""
    longest = evidence.scenario.duration
    if longest is None and counts:
        longest = counts.times[-1] + counts.step - counts.origin(evidence.began_at)
    if not (length := min(filter(None, (longest, scenario.duration)), default=0)) > 0:
        raise refuse("", "The observations end before the work begins. Give files that cover the same time.")
    return length


def _observe_counts(
    observed: History, counts: NodeCounts, began_at: float | None, end: int, prices: set[float]
) -> list[str]:
    origin, notes = counts.origin(began_at), counts.notes(began_at)
    holes = counts.holes(origin, end / TICKS_PER_SECOND)
    observed.node_gaps = [(ticks(start), ticks(stop)) for start, stop in holes]
    times = [max(ticks(time - origin), 0) for time in counts.times]
    nodes = pd.Series([0.0, *counts.nodes], [0, *times]).groupby(level=0).last()
    observed.nodes, observed.prices = nodes, nodes * min(prices) if len(prices) == 1 else None
    if len(prices) != 1:
        notes.append("The counts do not say what each node cost, so cost is not judged.")
    if holes:
        length = format_clock(sum(stop - start for start, stop in holes))
        notes.append(f"The counts of nodes have {counted(len(holes), 'gap')}, of {length} in all, which is left out.")
    return notes


def _record(scenario: Scenario, errors: list[Error], resource: str, seconds: float) -> BacktestRecord:
    whole = {each.name: each for each in errors if not each.queue and each.resource in (None, resource)}
    shares = {name: round(each.share, 4) for name, each in whole.items()}
    uses = (each for each in errors if each.queue and each.resource == resource)
    all_use = (
        max(whole["resource_hours"].observed, whole["resource_hours"].simulated) if "resource_hours" in whole else 0
    )
    large = (each.share for each in uses if max(each.observed, each.simulated) >= _LEAST_SHARE_OF_USE * all_use)
    has_cost = "cost" in whole and bool(whole["cost"].observed or whole["cost"].simulated)
    return BacktestRecord(
        duration=seconds,
        cost=shares["cost"] if has_cost else None,
        node_hours=shares.get("node_hours"),
        wait_p95=shares.get("wait_p95"),
        queue_use=max((round(share, 4) for share in large), key=abs, default=None),
        observed_wait_p95=whole["wait_p95"].observed if "wait_p95" in whole else None,
        nodes_were_given=not scenario.autoscaler.scales,
        fingerprints=section_fingerprints(scenario),
    )
