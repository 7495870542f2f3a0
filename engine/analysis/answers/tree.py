"""Questions about a whole run. Each goes to the cluster that it is about, and its answer on through the layers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...notation.phrases import counted, verb
from ...run import Run
from ...scenario.model.children import Child, child_with_job, child_with_pods
from ...scenario.model.queues import lineage
from ...simulation.events import AskEnded, AskPlaced, AsksSubmitted, ChildClusterEvent, Event, NodeEvent, NodeLaunched
from ...simulation.reasons import Question
from ...simulation.state import Node, NodeState
from ..lives import Lives
from ..wording import wording_for
from .answer import Answer, Explanation
from .ascent import Ascent, why_workers_stay
from .chain import Layer, Link, qualified, subjects
from .descent import Descent
from .explainer import ClusterExplainer, known
from .losses import why_gone, why_stopped
from .outlook import exact_time, position_after, time_span
from .replay import ChildReplay
from .trail import RAYS_AUTOSCALER, Trail, answer_of, asked_for, ending_at, operator_link


class Explainer(ClusterExplainer):
    """A child cluster's jobs go by their own names, and its pools and nodes by CLUSTER/NAME."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._children = {name: _ChildExplainer(self, name) for name in run.children}

    @cached_property
    def _lives(self) -> Lives:
        return Lives(self._run)

    def job(self, name: str, time: int, position: int | None = None) -> Explanation:
        scenario = self._run.scenario
        if self._children:
            clusters = (self._run, *self._run.children.values())
            known("job", name, (job.name for each in clusters for job in each.scenario.jobs_with_children()))
        if child := child_with_job(scenario, name):
            return self._children[child.name].job(name, time, position)
        found = super().job(name, time, position)
        if child := child_with_pods(scenario, name):
            return _with(found, self._children[child.name].of_pods(name, time))
        return found

    def cluster(self, name: str, time: int, position: int | None = None) -> Explanation:
        """For a child cluster's tasks. If they have no chain, it follows the workers, or else the head."""
        inside = self._children[known("Ray cluster", name, self._children)]
        if (found := inside.everything(time, position)).chain:
            return found
        trails = (inside.of_pods(job, time) for job in (*inside.child.pods.workers.values(), inside.child.pods.head))
        return _with(found, next(filter(None, trails), None))

    def queue(self, path: str, time: int, position: int | None = None) -> Explanation:
        found, groups = super().queue(path, time, position), self._run.scenario.groups()
        jobs = {job.name for job in self._run.scenario.jobs if path.lower() in lineage(groups.of(job))}
        return self._with_tasks(found, jobs, position)

    def namespace(self, name: str, time: int, position: int | None = None) -> Explanation:
        jobs = {job.name for job in self._run.scenario.jobs if job.namespace == name}
        return self._with_tasks(super().namespace(name, time, position), jobs, position)

    def _with_tasks(self, found: Explanation, jobs: set[str], position: int | None) -> Explanation:
        """A cluster's tasks count with the queue of its pods. Of several, that in which most wait is explained."""
        inside = [each for each in self._children.values() if each.child.pods.head in jobs]
        waiting = {each: count for each in inside if (count := each.waiting(found.time))}
        if not waiting:
            return found
        tasks = max(waiting, key=waiting.__getitem__).everything(found.time, position)
        headline = f"{found.headline} {tasks.headline}"
        if others := len(waiting) - 1:
            headline += f" Tasks also wait in {counted(others, 'other Ray cluster')}."
        return Explanation(found.time, headline, (*found.answers, *tasks.answers), tasks.chain)

    def pool(self, name: str, time: int, position: int | None = None) -> Explanation:
        pools = {"": self._run, **self._run.children}
        names = [(cluster, pool.name) for cluster, run in pools.items() for pool in run.scenario.pools]
        cluster, name = _find("pool", name, names)
        if cluster:
            return self._children[cluster].pool(name, time, position)
        return self._with_workers(super().pool(name, time, position), self._at(time).cluster.nodes_of(name))

    def node(self, name: str, time: int, position: int | None = None) -> Explanation:
        runs = {"": self._run, **self._run.children}
        names = [(key, each.node) for key, run in runs.items() for each in run.events if isinstance(each, NodeLaunched)]
        cluster, name = _find("node", name, names)
        if cluster:
            return self._children[cluster].node(name, time, position)
        found = super().node(name, time, position)
        return self._with_workers(found, [node for node in self._at(time).cluster.nodes() if node.name == name])

    def _with_workers(self, found: Explanation, nodes: Sequence[Node]) -> Explanation:
        trail = Ascent(self._at(found.time), self._lives).of_nodes(nodes) if self._children else None
        if not trail:
            return found
        keeps = next((each for each in found.answers if each.code == "busy"), found.answers[0])
        answers = (replace(each, beneath=trail.evidence) if each is keeps else each for each in found.answers)
        return replace(found, answers=tuple(answers), chain=trail.chain)

    def _with_history(self, found: Explanation, event: Event) -> Explanation:
        """The end of a task, a worker or a pod is traced to its cause, and a new pod to the tasks that wanted it."""
        if not self._children:
            return found
        run, lives, trail = self._run, self._lives, None
        match event:
            case ChildClusterEvent(event=AskEnded(job=job)):
                losses = [each for each in lives.losses if (each.job, each.time) == (job, event.time)]
                trail = why_stopped(run, lives, losses)[0] if losses else None
            case ChildClusterEvent(event=NodeEvent(node=node) as change):
                worker = lives.workers[event.cluster][node]
                is_going = change is worker.told_to_go or change is worker.removal
                trail = why_gone(run, lives, worker) if is_going and lives.stop_of(worker) else None
            case AskEnded(ask=ask) if ask in lives.pods and lives.pods[ask].workers:
                trail = why_gone(run, lives, lives.pods[ask].workers[-1])
            case AsksSubmitted(asks=asks):
                if workers := [each for ask in asks if ask in lives.pods for each in lives.pods[ask].workers[:1]]:
                    trail = ending_at(asked_for(workers, wording_for(run.children[workers[0].cluster].scenario)))
        return _with(found, trail)


class _ChildExplainer(ClusterExplainer):
    """It takes the positions of the whole run's log."""

    def __init__(self, parent: Explainer, name: str) -> None:
        self._view = parent._run.children[name]
        super().__init__(self._view)
        self._parent = parent
        self.child: Child = self._view.child

    def _at(self, time: int) -> ChildReplay:
        return self._parent._at(time).children[self.child.name]

    def _own(self, found: Explanation) -> Explanation:
        rename, name = self._words.renamed, self.child.name
        answers = tuple(replace(each, text=rename(each.text), cluster=name) for each in found.answers)
        return Explanation(found.time, rename(found.headline), answers)

    def waiting(self, time: int) -> int:
        return self._at(time).pending.total() + sum(self._at(time).unsubmitted().values())

    def job(self, name: str, time: int, position: int | None = None) -> Explanation:
        return self._of_tasks(super().job(name, time, self._view.own_position(position)), f"job {name}", {name})

    def everything(self, time: int, position: int | None) -> Explanation:
        replay, subject = self._at(time), f"Ray cluster {self.child.name}"
        found = self._asks(replay, subject, list(replay.cluster.jobs.values()), self._view.own_position(position))
        return self._of_tasks(found, subject, set(replay.cluster.jobs))

    def _of_tasks(self, own: Explanation, subject: str, jobs: set[str]) -> Explanation:
        found, replay, lives, trail = self._own(own), self._at(own.time), self._parent._lives, None
        passing = [each for each in found.answers if each.code == "next_in_line"]
        if lasting := [each for each in found.answers if each not in passing]:
            trail, lasting = Descent(replay, lives).of_tasks(lasting)
        elif due := {job: count for job, count in replay.unsubmitted().items() if job in jobs}:
            trail, answer = self._unsubmitted(replay, due)
            found, lasting = replace(found, headline=self._still_to_submit(subject, due, own.time)), [answer]
        if losses := [each for each in lives.losses if each.job in jobs and each.time <= own.time]:
            story, answer = why_stopped(self._view.parent, lives, [x for x in losses if x.job == losses[-1].job])
            if trail:
                answer = replace(answer, text=" ".join(link.text for link in story.chain.links))
            trail, lasting = trail or story, [*lasting, answer]
        return _with(replace(found, answers=(*passing, *lasting)), trail)

    def _unsubmitted(self, replay: ChildReplay, due: dict[str, int]) -> tuple[Trail, Answer]:
        reason = replay.operator.why_not_submitted()
        assert reason, "some tasks are not submitted"
        answer = answer_of(Question.PENDING, reason, self._words, sum(due.values()), cluster=self.child.name)
        answer = replace(answer, jobs=tuple(due))
        trail = Descent(replay, self._parent._lives).of_unsubmitted(answer, reason)
        return trail, replace(answer, beneath=trail.evidence)

    def _still_to_submit(self, subject: str, due: dict[str, int], time: int) -> str:
        later = self._view.events[position_after(self._view, time) :]
        count = sum(due.values())
        starts = [each.time for each in later if isinstance(each, AskPlaced) and each.job in due][:count]
        tasks = f"{counted(count, 'task')} that {verb(count, 'is', 'are')} due and not submitted"
        state = f"At {exact_time(time)}, {subject} has {tasks}."
        if not starts:
            return f"{state} None has started when the run ends at {exact_time(self._view.end)}."
        which = "They start" if len(starts) == count > 1 else "It starts" if count == 1 else f"{len(starts):,} start"
        return f"{state} {which} {time_span(starts)}."

    def pool(self, name: str, time: int, position: int | None = None) -> Explanation:
        found = self._own(super().pool(name, time, self._view.own_position(position)))
        return self._of_workers(found, self._at(time).cluster.nodes_of(name))

    def node(self, name: str, time: int, position: int | None = None) -> Explanation:
        found = self._own(super().node(name, time, self._view.own_position(position)))
        worker = self._parent._lives.workers[self.child.name][name]
        if worker.told_to_go and worker.told_to_go.time <= time:
            return _with(found, why_gone(self._view.parent, self._parent._lives, worker))
        return self._of_workers(found, [node for node in self._at(time).cluster.nodes() if node.name == name])

    def _of_workers(self, found: Explanation, nodes: Sequence[Node]) -> Explanation:
        if not nodes:
            return found
        kept = [each for each in why_workers_stay(self._at(found.time), nodes) if each.code == "cluster_kept"]
        return replace(found, answers=(*kept, *found.answers), chain=self._workers_trail(nodes, found.time).chain)

    def _workers_trail(self, nodes: Sequence[Node], time: int) -> Trail:
        """Why they have not joined, or else why they exist and stay."""
        replay, lives = self._at(time), self._parent._lives
        if booting := [node for node in nodes if node.state is NodeState.BOOTING]:
            return Descent(replay, lives).of_workers(booting)
        answers, pods = why_workers_stay(replay, nodes), [replay.operator.pod_of(node) for node in nodes]
        about = subjects("node", (node.name for node in nodes), self.child.name)
        stays = Link(Layer.WORKERS, RAYS_AUTOSCALER, answers[0].code, " ".join(a.text for a in answers), about)
        job = self.child.job_of_pool(None if nodes[0].pool.is_head else nodes[0].pool.spec.name)
        hosts = list(dict.fromkeys(pod.node.name for pod in pods if pod and pod.node))
        where = f"node {hosts[0]}" if len(hosts) == 1 else counted(len(hosts), "node")
        runs = operator_link(
            "runs_pods", f"{verb(len(pods), 'It is a pod', 'They are pods')} of job {job}, on {where}.", job
        )
        runs = replace(runs, about=(*runs.about, *subjects("node", hosts)))
        exists = asked_for([lives.workers[self.child.name][node.name] for node in nodes], self._words)
        return ending_at(stays, f"{exists.text} {answers[0].text}").after(exists).before(runs)

    def of_pods(self, job: str, time: int) -> Trail | None:
        """Why the pods of its head or of one group exist, or else why the last of them was deleted."""
        replay, lives = self._at(time), self._parent._lives
        own = [each for each in lives.workers[self.child.name].values() if each.pod and each.pod.job == job]
        names = {each.launch.node for each in own if each.pod and each.pod.wanted_at <= time}
        if nodes := [node for node in replay.cluster.nodes() if node.name in names]:
            return self._workers_trail(nodes, time)
        gone = [(each.told_to_go.time, each) for each in own if each.told_to_go and each.told_to_go.time <= time]
        return why_gone(self._view.parent, lives, max(gone, key=lambda each: each[0])[1]) if gone else None


def _with(found: Explanation, trail: Trail | None) -> Explanation:
    return replace(found, chain=trail.chain) if trail else found


def _find(noun: str, name: str, names: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """The cluster and the name within it. A child's name may go without its cluster if nothing else has it."""
    by_name = {qualified(*each): each for each in names}
    if name not in by_name and len(alike := {each for each in names if each[1] == name}) == 1:
        return alike.pop()
    return by_name[known(noun, name, by_name)]


SUBJECTS = {
    ask.__name__: ask
    for ask in (Explainer.job, Explainer.cluster, Explainer.queue, Explainer.namespace, Explainer.pool, Explainer.node)
}
"""What can be asked about by name."""
