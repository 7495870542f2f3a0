"""The caption that sums up a run at its end."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..notation.durations import format_clock
from ..notation.phrases import counted
from ..run import Run
from .chart import unit_of
from .queues import first_resource

_FATES = {"completed": "finished"} | {
    name: name for name in ("running", "pending", "preempted", "evicted", "cancelled", "rejected", "restarted")
}


def closing(run: Run, summary: dict[str, Any]) -> str:
    ending = "The run stopped at its event limit" if run.stopped_early else "The run is over"
    if run.is_observed:
        ending = "The recording ends here"
    if run.is_partial:
        ending = "The charts end here, although the run is not over"
    work = _work_of_stack(run) if run.has_layers else {run.scenario.placement.ask_noun: [summary]}
    if not (fates := {noun: text for noun, figures in work.items() if (text := _fates(noun, figures))}):
        return f"{ending}. No {next(iter(work))} arrived."
    sentences = [f"{ending}: {'; '.join(fates.values())}."]
    if summary["wait_p95"]:
        which = "tasks and pods" if run.has_layers else f"{next(iter(work))}s"
        sentences.append(f"The slowest 5% of {which} to start waited {format_clock(summary['wait_p95'])} or more.")
    resource = first_resource(run.scenario)
    if lost := round(summary["lost_hours"].get(resource, 0) / unit_of(resource).size, 1):
        sentences.append(f"{lost:,g} {unit_of(resource).title}-hours of work were lost.")
    return " ".join(sentences)


def _work_of_stack(run: Run) -> dict[str, list[dict[str, Any]]]:
    """Ray's own pods are left out: a worker that is no longer needed would count as cancelled."""
    jobs, own = run.snapshot()["jobs"], {job.name for job in run.scenario.jobs}
    of_ray = {job for view in run.children.values() for job in view.child.pods.names()}
    return {"task": [jobs[name] for name in jobs.keys() - own], "other pod": [jobs[name] for name in own - of_ray]}


def _fates(noun: str, figures: Iterable[Mapping[str, Any]]) -> str:
    figures = list(figures)
    counts = [(count, word) for name, word in _FATES.items() if (count := int(sum(each[name] for each in figures)))]
    return ", ".join(
        f"{f'{count:,}' if at else counted(count, noun)} {word}" for at, (count, word) in enumerate(counts)
    )
