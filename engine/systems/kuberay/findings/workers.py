"""Findings on workers: those that never join, come too late, are taken away, or keep a node up after their work."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from ....analysis.answers.losses import why_gone
from ....analysis.findings.finding import Finding, clock
from ....analysis.lives import Lives, Loss, WorkerLife, is_by_autoscaler
from ....analysis.wording import wording_for
from ....analysis.wording.phrases import were
from ....notation.durations import ticks
from ....notation.phrases import counted, verb
from ....run import ChildRun
from ....scenario.model.figures import FIGURES
from ....simulation.events import NodeRemoved
from ....simulation.ledger import TICKS_PER_HOUR
from ....simulation.reasons.layers import ByOperator
from ...ray.causes import IdleTooLong, NeverJoined
from ..causes import NoPodAppeared

_NOTABLE_TIMER = ticks(60)


def _idled_out(worker: WorkerLife) -> IdleTooLong | None:
    cause = worker.told_to_go and worker.told_to_go.cause
    return cause if isinstance(cause, IdleTooLong) else None


def _by_group(view: ChildRun, lives: Lives) -> Iterator[tuple[str, list[WorkerLife]]]:
    workers = lives.workers[view.child.name].values()
    return ((pool.name, [each for each in workers if each.launch.pool == pool.name]) for pool in view.scenario.pools)


def never_joined(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    for group, workers in _by_group(view, lives):
        dropped = [
            each for each in workers if each.removal and isinstance(each.removal.cause, NeverJoined | NoPodAppeared)
        ]
        if dropped and (removal := dropped[0].removal):
            yield Finding(
                "worker_never_joined",
                f"Ray waited in vain for {counted(len(dropped), 'worker')} of {view.child.name}/{group}",
                f"Ray counts a worker as on the way whatever holds it back, and asks for no other in its place. "
                f"Worker {removal.node} was wanted from {clock(dropped[0].launch.time)}. Ray dropped it only at "
                f"{clock(removal.time)}, because {wording_for(view.scenario).describe(removal.cause)}.",
                removal.time - 1,
                pool=f"{view.child.name}/{group}",
                size=len(dropped),
            )


def taken_away(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    """One for the head and one for the workers, by whether the node autoscaler or something else took them."""
    kinds: dict[tuple[bool, bool], list[Loss]] = {}
    for loss in (each for each in lives.losses if each.worker.cluster == view.child.name):
        if stop := lives.stop_of(loss.worker):
            kinds.setdefault((not loss.worker.is_head, not is_by_autoscaler(stop)), []).append(loss)
    for (is_worker, is_other), losses in sorted(kinds.items()):
        tasks, workers = sum(each.outcomes.total() for each in losses), len({each.worker for each in losses})
        who = counted(workers, "busy worker") if is_worker else "its head"
        first = why_gone(view.parent, lives, losses[0].worker).chain
        system = view.parent.scenario.node_autoscaler.title
        how = "" if is_other else f" to {system}"
        remark = "" if is_other else f" {system} sees requests and never tasks, and KubeRay protects no pod."
        yield Finding(
            "busy_worker_lost" if is_worker else "head_lost",
            f"Ray cluster {view.child.name} lost {who}{how}, and {counted(tasks, 'task')} {were(tasks)} stopped",
            " ".join(link.text for link in first.links) + remark,
            losses[0].time,
            job=losses[0].job,
            size=tasks,
        )


def waves(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    """Pods that start only as others idle out, and then run nothing themselves."""
    for group, workers in _by_group(view, lives):
        freed = sorted(each.pod.gone_at for each in workers if each.pod and _idled_out(each))
        asked_for = (each for each in workers if not isinstance(each.launch.cause, ByOperator))
        unused = [each for each in asked_for if each.joined_at is not None and not each.tasks]
        late = [
            (pod.placed.time, pod.gone_at)
            for each in unused
            if (pod := each.pod) and pod.placed
            if bisect_right(freed, pod.wanted_at) < bisect_right(freed, pod.placed.time)
        ]
        if starts := sorted(start for start, _ in late):
            timeout = ticks(next(filter(None, map(_idled_out, workers))).timeout)
            rounds = 1 + sum(later - earlier > timeout / 2 for earlier, later in pairwise(starts))
            gone = max(gone for _, gone in late)
            end = "some were still up at the end" if gone > view.end else f"the last went at {clock(int(gone))}"
            yield Finding(
                "pending_waves",
                f"{counted(len(starts), 'worker')} of {view.child.name}/{group} started too late to run a task"
                + (f", in {rounds:,} waves" if rounds > 1 else ""),
                "A Pending pod has no idle clock, so Ray keeps it when the demand has gone. It starts once an idle "
                f"worker makes room, and then has to sit out the idle timeout of {clock(timeout)} itself. The first "
                f"such pod was placed at {clock(starts[0])}, and {end}. Lower maxReplicas to what fits, or set the "
                "idle timeout of pending pods.",
                starts[0],
                pool=f"{view.child.name}/{group}",
                size=len(starts),
            )


def two_timers(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    """Nodes that an idle worker was the last to leave, and that then waited for the node autoscaler's timer."""
    spans: list[tuple[int, int, int, NodeRemoved]] = []
    for node, departures in lives.departures.items():
        pod, removal = lives.pods.get(departures[-1].ask), [None, *lives.node_stops.get(node, ())][-1]
        worker = pod.workers[-1] if pod and pod.workers else None
        if not (worker and worker.cluster == view.child.name and (idle := _idled_out(worker)) and worker.told_to_go):
            continue
        if isinstance(removal, NodeRemoved) and is_by_autoscaler(removal):
            since = worker.last_task_ended or worker.joined_at or 0
            if min(ticks(idle.timeout), removal.time - departures[-1].time) >= _NOTABLE_TIMER:
                spans.append((since, worker.told_to_go.time, departures[-1].time, removal))
    if not spans:
        return
    since, told, empty, removal = max(spans, key=lambda each: each[3].time - each[0])
    prices = {node: launch.machine.price_per_hour for node, launch in lives.node_launches.items()}
    cost = sum((each[3].time - each[0]) * prices[each[3].node] for each in spans) / TICKS_PER_HOUR
    exit_time = f", its pod took {clock(empty - told)} to go" if empty > told else ""
    money = f" That time cost {FIGURES['cost'].spell(cost)} in all." if round(cost, 2) else ""
    yield Finding(
        "idle_timers_add_up",
        f"{counted(len(spans), 'node')} stayed up for {verb(len(spans), '', 'up to ')}{clock(removal.time - since)} "
        f"after Ray cluster {view.child.name} had finished with {verb(len(spans), 'it', 'them')}",
        "An idle worker keeps its node from being empty, so the node's timer starts only when Ray's has run out. On "
        f"{removal.node}, the worker was idle for {clock(told - since)}{exit_time}, and "
        f"{view.parent.scenario.node_autoscaler.title} then waited {clock(removal.time - empty)}.{money}",
        since,
        pool=removal.pool,
        size=cost or sum(each[3].time - each[0] for each in spans) / TICKS_PER_HOUR,
    )
