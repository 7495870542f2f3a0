"""The chain from a node that is still up to the Ray workers on it, and on to when each layer lets go."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from ...notation.durations import TICKS_PER_SECOND
from ...notation.phrases import capitalised, counted, listed, verb
from ...simulation.events import NodeRemoved, Outcome
from ...simulation.reasons import Question
from ...simulation.reasons.layers import OutlivesItsJob
from ...simulation.reasons.still_up import IdleTimer
from ...simulation.state import Ask, Node, NodeState
from ..lives import Lives, PodLife, WorkerLife, is_by_autoscaler
from ..wording import wording_for
from ..wording.phrases import roughly, so_far
from .answer import Answer, answers_for_nodes
from .chain import Chain, Layer, Link, Subject, subjects
from .nodes import why_up
from .replay import ChildReplay, Replay
from .trail import RAYS_AUTOSCALER, Trail, answer_of, named, operator_link


class Role(Enum):
    """What a pod is to its node. Those that waste most come first."""

    IDLE = "idle Ray worker"
    LEAVING = "terminating Ray pod"
    JOINING = "Ray worker that has not joined", "Ray workers that have not joined"
    BUSY = "busy Ray worker"
    SUBMITTER = "RayJob's submitter", "RayJobs' submitters"
    HEAD = "Ray head"
    OTHER = "other pod"

    def counted(self, count: int) -> str:
        return counted(count, *self.value) if isinstance(self.value, tuple) else counted(count, self.value)


class _Holder(NamedTuple):
    role: Role
    pod: Ask
    cluster: ChildReplay | None = None
    worker: Node | None = None


class Ascent:
    def __init__(self, replay: Replay, lives: Lives) -> None:
        self._replay, self._lives, self._scenario = replay, lives, replay.cluster.scenario
        self._clusters = {job: each for each in replay.children.values() for job in each.child.pods.names()}

    def of_nodes(self, nodes: Sequence[Node]) -> Trail | None:
        """Of several it follows one: the last to be freed of those that are least use. None if Ray has no part."""
        holders = {node: [self._holder(pod) for pod in node.asks if _keeps_node(pod)] for node in nodes}
        of_ray = [node for node in nodes if any(each.cluster for each in holders[node]) or self._last_worker(node)]
        if not of_ray:
            return None
        roles = list(Role)

        def order(node: Node) -> tuple[int, float]:
            pods = (self._lives.pods[each.pod.id] for each in holders[node] if each.cluster)
            weightiest = max((roles.index(each.role) for each in holders[node]), default=roles.index(Role.LEAVING))
            return weightiest, -max((pod.gone_at for pod in pods), default=0)

        node = min(of_ray, key=order)
        chain = self._held(node, holders[node]) if holders[node] else self._emptied(node)
        if len(nodes) > 1:
            text = f"The pool's {len(nodes):,} nodes run {_by_role([h for each in holders.values() for h in each])}."
            chain = chain.after(self._placement(text, subjects("node", (each.name for each in of_ray))))
        return Trail(chain, tuple(self._evidence([each for node in of_ray for each in holders[node]])))

    def _holder(self, pod: Ask) -> _Holder:
        if not (cluster := self._clusters.get(pod.job.spec.name)):
            return _Holder(Role.OTHER, pod)
        worker = cluster.operator.node_of(pod)
        if pod.leaving or not worker:
            return _Holder(Role.LEAVING if pod.leaving else Role.SUBMITTER, pod, cluster)
        role = Role.JOINING if worker.state is NodeState.BOOTING else Role.IDLE if worker.is_empty else Role.BUSY
        return _Holder(Role.HEAD if worker.pool.is_head else role, pod, cluster, worker)

    def _last_worker(self, node: Node) -> PodLife | None:
        """The pod that an empty node lost last, if that was a worker or a head."""
        past = [each for each in self._lives.departures.get(node.name, ()) if each.time <= self._replay.now]
        pod = self._lives.pods.get(past[-1].ask) if past and node.is_empty else None
        return pod if pod and pod.workers else None

    def _evidence(self, holders: Sequence[_Holder]) -> Iterator[Answer]:
        groups: dict[tuple[ChildReplay, object], list[Node]] = {}
        for each in holders:
            if each.cluster and each.worker:
                groups.setdefault((each.cluster, each.worker.pool), []).append(each.worker)
        for (cluster, _), workers in groups.items():
            yield from why_workers_stay(cluster, workers)

    def _placement(self, text: str, about: tuple[Subject, ...]) -> Link:
        return Link(Layer.SCHEDULER, self._scenario.placement.title, "runs_pods", text, about)

    def _held(self, node: Node, holders: list[_Holder]) -> Chain:
        own = [each for each in holders if each.cluster]
        last = max(own, key=lambda each: (self._lives.pods[each.pod.id].gone_at, list(Role).index(each.role)))
        pod, jobs = self._lives.pods[last.pod.id], subjects("job", (each.pod.job.spec.name for each in holders))
        runs = self._placement(f"Node {node.name} runs {_by_role(holders)}.", jobs)
        links, lead = [runs], f"Node {node.name} is up because it runs {_by_role(holders)}"
        if last.cluster and last.worker:
            life = self._lives.workers[last.cluster.child.name][last.worker.name]
            links.append(self._stays(last.cluster, last.worker, life))
            if len(own) == len(holders):
                which = verb(len(holders), ", which", "; the last of them")
                lead += f"{which} goes at {_time(life.told_to_go.time)}" if life.told_to_go else ""
        links += self._exit(pod)
        outlook, waits = self._release(node, pod)
        if not self._replay.autoscaler:
            lead = f"Node {node.name} is up because there is no node autoscaler. It runs {_by_role(holders)}."
            return Chain(lead, (*links, outlook.as_cause()))
        cause = len(links) > 1 and len(own) == len(holders)
        links[cause] = links[cause].as_cause()
        return Chain(f"{lead}{waits if len(own) == len(holders) else ''}.", (*links, outlook))

    def _emptied(self, node: Node) -> Chain:
        pod = self._last_worker(node)
        assert pod, "it was chosen for that"
        links = [_gone(pod.workers[-1], self._replay), *self._exit(pod)]
        outlook, waits = self._release(node, pod)
        lead = f"Node {node.name} has been empty since its last Ray pod went at {_time(pod.gone_at)}{waits}."
        return Chain(lead, (*links, outlook.as_cause()))

    def _stays(self, cluster: ChildReplay, worker: Node, life: WorkerLife) -> Link:
        answers = why_workers_stay(cluster, [worker])
        who = f"{capitalised(named(life))} of Ray cluster {life.cluster}"
        timer = next((each.reason for each in answers if isinstance(each.reason, IdleTimer)), None)
        sentences = [f"{who} {'is busy' if worker.asks else 'runs no task'}."]
        if timer:
            sentences = [f"{who} has been idle for {so_far(timer)}, and its idle timeout is {roughly(timer.timeout)}."]
        elif life.is_head:
            sentences = [f"{who} stays up for as long as its cluster does."]
        sentences += [each.text for each in answers if each.reason is not timer and each.code != "head"]
        if not (told := life.told_to_go):
            sentences += [] if life.is_head else ["It is still up when the run ends."]
        elif told.time > self._replay.now:
            because = wording_for(cluster.child.scenario).describe(told.cause)
            is_timers = (
                timer and getattr(told.cause, "timeout", None) and (life.last_task_ended or 0) <= self._replay.now
            )
            when = _time(told.time)
            sentences.append(f"Ray lets it go at {when}." if is_timers else f"It goes at {when}, because {because}.")
        about = subjects("node", [worker.name], life.cluster)
        return Link(Layer.WORKERS, RAYS_AUTOSCALER, answers[0].code, " ".join(sentences), about)

    def _exit(self, pod: PodLife) -> list[Link]:
        told = pod.workers[-1].told_to_go if pod.workers else None
        if not (told and pod.ended and pod.ended.time > told.time):
            return []
        keeps = "kept" if pod.ended.time <= self._replay.now else "keeps"
        text = f"Its terminating pod {keeps} its room on the node until {_time(pod.ended.time)}."
        return [operator_link("pod_exits", text, pod.job)]

    def _release(self, node: Node, pod: PodLife) -> tuple[Link, str]:
        """What the node autoscaler does once the pod has gone, and that as the end of a lead."""
        system, waits = self._scenario.node_autoscaler.title, ""
        stops = self._lives.node_stops.get(node.name, [])
        is_drained = any(self._lives.stop_of(worker) in stops for worker in pod.workers)
        is_drained |= bool(not pod.workers and pod.ended and pod.ended.outcome is Outcome.EVICTED)
        if not (removal := next((each for each in stops if isinstance(each, NodeRemoved)), None)):
            text = "The node is still up when the run ends."
            if not self._replay.autoscaler:
                system, text = "Nodes", "There is no node autoscaler, so the node stays up even when it is empty."
        elif not is_by_autoscaler(removal) or is_drained or stops[-2:][0].time < pod.gone_at:
            because = wording_for(self._scenario).describe(removal.cause)
            text = f"The node does not wait for its pods. It is removed at {_time(removal.time)}, because {because}."
        elif (empty_at := self._lives.departures[node.name][-1].time) > pod.gone_at:
            text = f"Other pods use the node until {_time(empty_at)}, and {system} removes it at {_time(removal.time)}."
        else:
            waits = f"; {system} then waits {_time(removal.time - empty_at)}"
            text = f"{capitalised(waits[2:])}, and removes the empty node at {_time(removal.time)}."
        return Link(Layer.AUTOSCALER, system, "node_goes", text, subjects("pool", [node.pool.spec.name])), waits


def why_workers_stay(cluster: ChildReplay, workers: Sequence[Node]) -> list[Answer]:
    """For workers of one group, or the head."""
    words, name = wording_for(cluster.child.scenario), cluster.child.name
    answers = [replace(each, cluster=name) for each in answers_for_nodes(why_up(cluster, workers), words)]
    if (waiting := cluster.operator.why_not_submitted()) and waiting.stage == "ended":
        kept = answer_of(Question.STILL_UP, OutlivesItsJob(name), words, len(workers), cluster=name)
        answers.insert(0, replace(kept, nodes=tuple(worker.name for worker in workers)))
    return answers


def _gone(worker: WorkerLife, replay: Replay) -> Link:
    told = worker.told_to_go
    assert told, "its pod has gone"
    because = wording_for(replay.children[worker.cluster].child.scenario).describe(told.cause)
    text = (
        f"{capitalised(named(worker))} of Ray cluster {worker.cluster} went at {_time(told.time)}, because {because}."
    )
    return Link(Layer.WORKERS, RAYS_AUTOSCALER, "worker_gone", text, subjects("node", [told.node], worker.cluster))


def _keeps_node(pod: Ask) -> bool:
    return not (pod.job.is_daemon or pod.placeholder)


def _by_role(holders: Sequence[_Holder]) -> str:
    counts = Counter(each.role for each in holders)
    return listed((role.counted(counts[role]) for role in Role if counts[role]), len(Role)) or "no pods"


def _time(ticks: float) -> str:
    return roughly(ticks / TICKS_PER_SECOND)
