"""The chain from a child cluster's waiting tasks down to the workers, the head or the submitter that they wait for."""

from collections.abc import Sequence
from dataclasses import replace

from ...notation.phrases import counted, listed, verb
from ...registry import child_system
from ...simulation.reasons import Question
from ...simulation.reasons.layers import HeadNotUp, NotSubmitted, WorkersPending
from ...simulation.reasons.pending import Fragmented, GangIncomplete, NeverFits, NoRoom
from ...simulation.state import MachinePool, Node, NodeState
from ..lives import Lives
from ..wording import wording_for
from .answer import Answer
from .chain import Layer, Link, subjects
from .no_node import Progress, progress_of
from .outlook import exact_time
from .replay import ChildReplay
from .trail import RAY, RAYS_AUTOSCALER, Trail, answer_of, asked_for, ending_at, operator_link, telling_sentence
from .waiting_pods import WaitingPods, is_passing


class Descent:
    """For one child cluster at one moment."""

    def __init__(self, replay: ChildReplay, lives: Lives) -> None:
        self._replay, self._operator, self._child = replay, replay.operator, replay.child
        self._words, self._workers = wording_for(replay.child.scenario), lives.workers[replay.child.name]

    def of_tasks(self, answers: Sequence[Answer]) -> tuple[Trail, list[Answer]]:
        """Also gives the tasks' answers back, each with those of the layers beneath it.

        The chain follows what holds up pods for good, if anything does, since more workers would only wait as well.
        Otherwise it follows what holds up most tasks.
        """
        trails = {each: self._branch(each) for each in answers if each.question is Question.NO_NODE}
        if not trails:
            first = answers[0]
            link = Link(Layer.TASKS, RAY, first.code, first.text, subjects("job", first.jobs))
            return ending_at(link), list(answers)

        def weight(answer: Answer) -> tuple[bool, bool, int]:
            is_stuck_below = bool(trails[answer].evidence) and not trails[answer].is_passing
            return is_stuck_below, isinstance(answer.reason, HeadNotUp), answer.count

        chosen = max(trails, key=weight)
        deeper = [replace(each, beneath=trails[each].evidence) if each in trails else each for each in answers]
        return trails[chosen].after(self._waiting(chosen, answers)), deeper

    def _waiting(self, chosen: Answer, answers: Sequence[Answer]) -> Link:
        answers = [each for each in answers if not set(each.jobs).isdisjoint(chosen.jobs)]
        first, count = answers[0], chosen.count
        if isinstance(first.reason, NeverFits) and first.jobs == chosen.jobs:
            return Link(Layer.TASKS, RAY, first.code, first.text, subjects("job", first.jobs))
        lack = [each for answer in answers for each in answer.reasons if isinstance(each, NoRoom | Fragmented)]
        pools = getattr(chosen.reason, "pools", None) or dict.fromkeys(name for each in lack for name in each.pools)
        worker = f"a worker of group {listed(pools).replace(' and ', ' or ')}" if pools else "room on the head"
        total = sum(self._replay.pending[self._replay.cluster.jobs[job]] for job in chosen.jobs)
        tasks = counted(count, "task") if count >= total else f"{count:,} of the {total:,} tasks"
        text = f"{tasks} {verb(count, 'waits', 'wait')} for {worker}."
        if any(isinstance(each.reason, GangIncomplete) for each in answers):
            text += " A placement group starts only when all its bundles have room."
        return Link(Layer.TASKS, RAY, first.code, text, subjects("job", chosen.jobs))

    def _branch(self, answer: Answer) -> Trail:
        if isinstance(answer.reason, HeadNotUp):
            return self.of_head()
        if isinstance(answer.reason, WorkersPending):
            names = {name for each in answer.reasons if isinstance(each, WorkersPending) for name in each.nodes}
            return self.of_workers([node for node in self._replay.cluster.nodes() if node.name in names])
        about = subjects("pool", self._replay.cluster.pools, self._child.name)
        link = Link(Layer.WORKERS, RAYS_AUTOSCALER, answer.code, answer.text, about)
        lead = "Ray has not asked for a worker yet." if is_passing(answer) else telling_sentence(answer.text)
        return ending_at(link, lead, is_passing=is_passing(answer))

    def of_workers(self, nodes: Sequence[Node]) -> Trail:
        """For some that count as booting. It follows those that are stuck, or else those that are least far along."""
        alike: dict[tuple[Progress, MachinePool], list[Node]] = {}
        for node in sorted(nodes, key=lambda node: progress_of(self._operator, node)):
            alike.setdefault((progress_of(self._operator, node), node.pool), []).append(node)
        trails = [self._of_alike(progress, each) for (progress, _), each in alike.items()]
        if not (self._operator.head_is_up or any(node.pool.is_head for node in nodes)):
            trails.append(self.of_head())
        chosen = min(trails, key=lambda trail: trail.is_passing)
        evidence = (answer for trail in (chosen, *trails) for answer in trail.evidence)
        return replace(chosen, evidence=tuple(dict.fromkeys(evidence)))

    def _of_alike(self, progress: Progress, nodes: list[Node]) -> Trail:
        pool = nodes[0].pool
        if pool.is_head:
            return self.of_head()
        job, lives = self._child.job_of_pool(pool.spec.name), [self._workers[node.name] for node in nodes]
        if progress is Progress.AWAITING_HEAD:
            count = len(nodes)
            text = f"{counted(count, 'pod')} of job {job} {verb(count, 'has', 'have')} started, but cannot join yet."
            trail = self.of_head().after(operator_link("awaits_head", text, job))
        else:
            trail = self._of_pods(pool, nodes, verb(len(nodes), "the worker's pod", "the workers' pods"))
        dropped = [life.removal for life in lives if life.removal and life.joined_at is None]
        if dropped and not trail.is_passing:
            first = min(dropped, key=lambda each: each.time)
            text = (
                f"Ray counts such a worker as on the way, and asks for no other in its place. Worker {first.node} is "
                f"dropped at {exact_time(first.time)}, because {self._words.describe(first.cause)}."
            )
            about = subjects("node", [first.node], self._child.name)
            trail = trail.before(Link(Layer.WORKERS, RAYS_AUTOSCALER, "given_up", text, about))
        times = {life.launch.time for life in lives}
        batch = [e for e in self._workers.values() if e.launch.time in times and e.launch.pool == pool.spec.name]
        link = asked_for(batch, self._words)
        booting = {name for name, node in pool.nodes.items() if node.state is NodeState.BOOTING}
        if (missing := sum(each.launch.node in booting for each in batch)) < len(batch):
            link = replace(link, text=f"{link.text} {missing:,} of them {verb(missing, 'has', 'have')} yet to join.")
        return trail.after(link)

    def _of_pods(self, pool: MachinePool, nodes: Sequence[Node], whose: str) -> Trail:
        job = self._child.job_of_pool(None if pool.is_head else pool.spec.name)
        if pods := [pod for node in nodes if (pod := self._operator.pod_of(node))]:
            return WaitingPods(self._replay.parent, job, whose).trail(pods)
        return self._without_pod(pool, job, len(nodes) or 1)

    def _without_pod(self, pool: MachinePool | None, job: str, count: int) -> Trail:
        reason = self._operator.why_no_pod(pool)
        answer = answer_of(Question.NO_NODE, reason, self._words, count, cluster=self._child.name)
        return ending_at(operator_link(answer.code, answer.text, job), "", answer)

    def of_head(self) -> Trail:
        head = self._replay.cluster.head
        assert head, "a child cluster has a head"
        coming = [node for node in head.nodes.values() if node.state is NodeState.BOOTING]
        text, about = self._words.sentences(HeadNotUp(self._child.name)), subjects("job", [self._child.pods.head])
        link = Link(Layer.WORKERS, RAY, HeadNotUp.code, text, about)
        return self._of_pods(head, coming, "the head's pod").after(link)

    def of_unsubmitted(self, answer: Answer, reason: NotSubmitted) -> Trail:
        link = Link(Layer.TASKS, child_system().title, answer.code, answer.text, subjects("job", answer.jobs))
        booting = [node for node in self._replay.cluster.nodes() if node.state is NodeState.BOOTING]
        if reason.stage == "ended":
            return ending_at(link)
        if reason.stage == "submitter":
            return self._of_submitter().after(link)
        if reason.stage == "workers":
            return self.of_workers(booting).after(link) if booting else ending_at(link, is_passing=True)
        head = self.of_head()
        return replace(head, chain=replace(head.chain, links=(link, *head.chain.links[1:])))

    def _of_submitter(self) -> Trail:
        root, name = self._replay.parent, self._child.pods.submitter
        jobs = root.cluster.jobs[name].with_variants()
        pods = [pod for job in jobs for pod in (*job.uncreated, *job.asks) if not (pod.placeholder or pod.leaving)]
        return WaitingPods(root, name, "the submitter's pod").trail(pods) if pods else self._without_pod(None, name, 1)
