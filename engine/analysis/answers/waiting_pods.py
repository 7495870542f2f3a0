"""The lower half of a chain: what keeps a child cluster's pods from running, from admission down to their start-up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...notation.durations import TICKS_PER_SECOND, format_duration
from ...notation.phrases import capitalised, counted, verb
from ...simulation.reasons import Question
from ...simulation.reasons.layers import StartingUp
from ...simulation.reasons.no_node import AutoscalerOff, NodeBooting
from ...simulation.reasons.not_created import NotScheduling
from ...simulation.reasons.pending import GangIncomplete, LackOfRoom
from ...simulation.state import Ask, JobState, NodeState
from ..wording import wording_for
from ..wording.phrases import are, moments
from .answer import Answer
from .asks import explain_asks
from .chain import Layer, Link, subjects
from .replay import Replay
from .trail import Trail, answer_of, ending_at, operator_link, telling_sentence

_PASSING = {"node_booting", "next_pass", "not_shown", "victim_leaving", "parked", "awaiting_victims", "being_evicted"}
"""The codes of the waits that end by themselves."""


def is_passing(answer: Answer) -> bool:
    return answer.code in _PASSING


class WaitingPods:
    """For one job of the parent. `whose` names its pods in a lead, such as "the workers' pods"."""

    def __init__(self, replay: Replay, job: str, whose: str) -> None:
        self._replay, self._scenario = replay, replay.cluster.scenario
        self._job, self._whose, self._words = replay.cluster.jobs[job], whose, wording_for(self._scenario)
        self._about = subjects("job", [job])

    def trail(self, pods: Sequence[Ask]) -> Trail:
        """For those of its pods that have not started."""
        unplaced = [pod for pod in pods if pod.node is None or pod.job.is_stuck]
        return self._pending(len(unplaced)) if unplaced else self._starting(pods)

    def _starting(self, pods: Sequence[Ask]) -> Trail:
        name, startup = self._job.spec.name, self._job.spec.startup_time
        ready_at = [pod.started_at / TICKS_PER_SECOND + startup for pod in pods]
        reason = StartingUp(name, len(pods), startup, min(ready_at), max(ready_at))
        answer = answer_of(Question.PENDING, reason, self._words, len(pods), job=name)
        nodes = subjects("node", (pod.node.name for pod in pods if pod.node))
        link = Link(Layer.STARTUP, "kubelet", answer.code, answer.text, nodes)
        return ending_at(link, f"Ray waits for {self._whose} to start up.", answer, is_passing=True)

    def _pending(self, count: int) -> Trail:
        name, is_held = self._job.spec.name, bool(self._replay.held([self._job]))
        state = f"{counted(count, 'pod')} of job {name} {are(count)} pending."
        if is_held and self._has_running_head():
            state += (
                f" {verb(count, 'It is', 'They are')} gated until the cluster's larger size is admitted, while the "
                "pods that it already has run on."
            )
        elif is_held:
            self._whose = "the Ray cluster"
            state = "The cluster's pods are created only once it is admitted as a whole."
        answers = self._answers(self._job)
        trail = self._obstacle(answers, is_held=is_held)
        trail = replace(trail, evidence=(*answers, *trail.evidence)).after(operator_link("pods_pending", state, name))
        if trail.is_passing and (startup := self._job.spec.startup_time):
            text = f"Once placed, a pod takes {format_duration(startup)} to start up."
            trail = trail.before(Link(Layer.STARTUP, "kubelet", StartingUp.code, text, self._about))
            later = Answer(Question.PENDING, StartingUp.code, count, text, (StartingUp(name, count, startup, 0, 0),))
            trail = replace(trail, evidence=(*trail.evidence, later))
        return trail

    def _has_running_head(self) -> bool:
        clusters = self._replay.children.values()
        return any(each.operator.head_is_up for each in clusters if self._job.spec.name in each.child.pods.names())

    def _answers(self, job: JobState) -> list[Answer]:
        waiting = dict.fromkeys(each for each in job.with_variants() if self._replay.pending[each])
        return list(explain_asks(self._replay, waiting, self._words))

    def _obstacle(self, answers: Sequence[Answer], *, is_held: bool) -> Trail:
        first, scheduler = answers[0], self._scenario.placement.title
        link = Link(Layer.SCHEDULER, scheduler, first.code, first.text, self._about)
        if is_held:
            system, queue = self._scenario.admission.policy.title, subjects("queue", [self._job.spec.queue])
            link = replace(link, layer=Layer.ADMISSION, system=system, about=queue)
            return self._ending(link, first, f"{system} has not admitted {self._whose}.")
        if isinstance(first.reason, NotScheduling):
            link = replace(link, layer=Layer.PODS, system="Kubernetes")
            return self._ending(link, first, f"Kubernetes holds back {self._whose}.")
        if isinstance(first.reason, GangIncomplete) and (rest := self._rest_of_gang(first.reason)):
            return rest.after(link)
        no_node = [each for each in answers if each.question is Question.NO_NODE]
        if isinstance(first.reason, LackOfRoom) and no_node:
            return self._no_room(link, first, max(no_node, key=lambda each: (not is_passing(each), each.count)))
        return self._ending(link, first, f"{scheduler} does not place {self._whose}.")

    def _ending(self, link: Link, answer: Answer, lead: str) -> Trail:
        detail = telling_sentence(answer.text)
        lead = f"The cause lies with {self._whose}." if detail.startswith(link.system) else lead
        return ending_at(link, f"{lead} {detail}", is_passing=is_passing(answer))

    def _rest_of_gang(self, gang: GangIncomplete) -> Trail | None:
        """The members that have no room hold up those that have."""
        for name in gang.lacking:
            other = WaitingPods(self._replay, name, f"the pods of job {name}, which are in the same gang")
            answers = self._answers(other._job)
            if answers and not isinstance(answers[0].reason, GangIncomplete):
                return replace(other._obstacle(answers, is_held=False), evidence=tuple(answers))
        return None

    def _no_room(self, full: Link, lack: Answer, answer: Answer) -> Trail:
        system, whose = self._scenario.node_autoscaler.title, self._whose
        pools = [pool.spec.name for job in self._job.with_variants() for pool in job.shape.pools]
        if isinstance(reason := answer.reason, NodeBooting):
            nodes = (node for pool in reason.pools for node in self._replay.cluster.nodes_of(pool))
            booting = [
                e for e in nodes if e.joins_at and reason.first_at <= e.joins_at / TICKS_PER_SECOND <= reason.last_at
            ]
            times = [node.launched_at / TICKS_PER_SECOND for node in booting]
            launched = f"{system} launched {counted(reason.nodes, 'node')} for that {moments(min(times), max(times))}."
            launch = Link(Layer.AUTOSCALER, system, "launched", launched, subjects("pool", reason.pools))
            boot = Link(Layer.BOOT, "cloud", answer.code, answer.text, subjects("node", (n.name for n in booting)))
            lead = f"{verb(reason.nodes, 'A node is', 'Nodes are')} still booting for {whose}."
            is_automatic = self._replay.why_off() is None
            return ending_at(boot, lead, is_passing=True).after(full, *[launch] * is_automatic)
        link = Link(Layer.AUTOSCALER, system, answer.code, answer.text, subjects("pool", pools))
        if is_passing(answer):
            return ending_at(link, f"{system} has not yet launched a node for {whose}.", is_passing=True).after(full)
        full = replace(full, text=" ".join([full.text, *self._other_clusters()]))
        if isinstance(reason, AutoscalerOff):
            lead = f"No node can take {whose}, and nothing adds one."
            return ending_at(full, lead).before(replace(link, system="Nodes"))
        return self._ending(link, answer, f"{system} adds no node for {whose}.").after(full)

    def _other_clusters(self) -> Iterator[str]:
        """Their workers keep their room while they are idle, which no layer below can see."""
        for name, other in self._replay.children.items():
            if self._job.spec.name in other.child.pods.names():
                continue
            workers = Counter[bool]()
            for worker in other.cluster.nodes():
                pod = other.operator.pod_of(worker)
                if pod and pod.node and not worker.pool.is_head and self._job.shape.allows[pod.node.kind]:
                    workers[worker.state is NodeState.READY and worker.is_empty] += 1
            if total := workers.total():
                some = f"{workers[True]:,} of them" if workers[False] else verb(total, "it", "all of them")
                idle = f", and {some} {are(workers[True])} idle" if workers[True] else ""
                held = f"{counted(total, 'worker')} of Ray cluster {name} {verb(total, 'holds', 'hold')} room there"
                yield f"{capitalised(held)}{idle}."
