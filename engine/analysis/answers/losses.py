"""The chain for what has gone: why tasks were stopped, and why a worker or its pod was deleted."""

from collections.abc import Sequence
from dataclasses import replace

from ...notation.durations import TICKS_PER_SECOND
from ...notation.phrases import capitalised, counted, verb
from ...run import Run
from ...simulation.events import AskPreempted, NodeEvent, NodeRemoved, Outcome
from ...simulation.reasons import Question
from ...simulation.reasons.layers import PodLost, WorkerLost
from ..lives import Lives, Loss, Stop, WorkerLife, is_by_autoscaler
from ..wording import wording_for
from ..wording.phrases import were
from .answer import Answer
from .chain import Layer, Link, subjects
from .outlook import exact_time
from .trail import RAY, Trail, answer_of, ending_at, named


def why_gone(run: Run, lives: Lives, worker: WorkerLife) -> Trail:
    told = worker.told_to_go
    assert told, "it has been told to go"
    because = wording_for(run.children[worker.cluster].scenario).describe(told.cause)
    who = f"{named(worker)} of Ray cluster {worker.cluster}"
    text = f"{capitalised(who)} was stopped at {exact_time(told.time)}, because {because}."
    link = Link(Layer.WORKERS, RAY, "worker_gone", text, subjects("node", [told.node], worker.cluster))
    if not (worker.pod and (stop := lives.stop_of(worker))):
        return ending_at(link)
    pool = stop.pool if isinstance(stop, NodeEvent) and is_by_autoscaler(stop) else None
    reason = PodLost(worker.pod.job, getattr(stop, "for_job", None), pool)
    answer = answer_of(Question.STOPPED, reason, wording_for(run.scenario), 1, job=worker.pod.job)
    cause, deed = _stop_link(run, stop, worker.pod.job)
    return ending_at(cause, f"{deed} {who} at {exact_time(told.time)}.", answer).after(link)


def _stop_link(run: Run, stop: Stop, job: str) -> tuple[Link, str]:
    """Also the beginning of a sentence that ends with the worker."""
    scenario, when = run.scenario, exact_time(stop.time)
    because = wording_for(scenario).describe(stop.cause)
    if isinstance(stop, NodeEvent):
        system = scenario.node_autoscaler.title if is_by_autoscaler(stop) else "cloud"
        fate = "was removed" if isinstance(stop, NodeRemoved) else "began to drain"
        text = f"Its pod ran on node {stop.node}, which {fate} at {when}, because {because}."
        deed = f"{system} drained" if is_by_autoscaler(stop) else "The cluster lost"
        link = Link(Layer.AUTOSCALER, system, PodLost.code, text, subjects("node", [stop.node]))
        return link, f"{deed} node {stop.node} under"
    about, claimant = subjects("job", [stop.for_job or job]), f" for job {stop.for_job}" if stop.for_job else ""
    if isinstance(stop, AskPreempted):
        layer, system, did = Layer.SCHEDULER, scenario.placement.title, "preempted its pod"
    else:
        layer, system, did = Layer.ADMISSION, scenario.admission.policy.title, "evicted the whole cluster"
    link = Link(layer, system, PodLost.code, f"{system} {did}{claimant}, because {because}.", about)
    return link, f"Job {stop.for_job} preempted" if stop.for_job else f"{system} stopped"


def why_stopped(run: Run, lives: Lives, losses: Sequence[Loss]) -> tuple[Trail, Answer]:
    """For the latest of some losses of one job."""
    loss, worker = losses[-1], losses[-1].worker
    count, words = loss.outcomes.total(), wording_for(run.children[worker.cluster].scenario)
    assert worker.removal, "its tasks were stopped when it went"
    reason = WorkerLost(count, loss.time / TICKS_PER_SECOND, worker.launch.node, worker.is_head, worker.removal.cause)
    answer = answer_of(Question.STOPPED, reason, words, count, job=loss.job, cluster=worker.cluster)
    stopped = f"{counted(count, 'task')} of job {loss.job} {were(count)} stopped at {exact_time(loss.time)}."
    sentences = [stopped, _fate(loss)]
    if earlier := sum(each.outcomes.total() for each in losses[:-1]):
        sentences.append(f"{counted(earlier, 'task')} had been stopped before.")
    trail = why_gone(run, lives, worker)
    link = Link(Layer.TASKS, RAY, reason.code, " ".join(filter(None, sentences)), subjects("job", [loss.job]))
    return trail.after(link), replace(answer, beneath=trail.evidence)


def _fate(loss: Loss) -> str:
    count = loss.outcomes.total()
    them = verb(count, "it", "them")
    if loss.retried >= count:
        return f"Ray queued {them} again."
    if loss.outcomes[Outcome.RESTARTED]:
        return "The work is submitted again."
    if loss.outcomes[Outcome.CANCELLED] == count:
        return f"Nothing submits {them} again."
    return f"Ray queued only {loss.retried:,} of them again." if loss.retried else f"Ray did not retry {them}."
