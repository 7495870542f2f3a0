"""The controllers of a cluster with admission, which create a workload's pods only once it is admitted."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, takewhile

from ...scenario.model import actions
from ...simulation.cluster import Cluster
from ...simulation.decisions import Admit, Create, Decision, EvictWorkload, ReleaseQuota
from ...simulation.events import Outcome
from ...simulation.policies import Admission
from ...simulation.reasons import JobReason, Reason
from ...simulation.state import Arrival, Ask, JobState
from .gates import PodGate, PodGates, WholeGate
from .manager import ControllerManager
from .workload import Workload


class GatedControllerManager(ControllerManager):
    def __init__(self, cluster: Cluster, jobs: frozenset[JobState], admission: Admission) -> None:
        super().__init__(cluster, jobs)
        self._admission = admission
        self._gates: dict[Workload, WholeGate | PodGates] = {}
        self._submissions = defaultdict[JobState, dict[str, WholeGate]](dict)
        """For each job, by the application's name, which a restart keeps."""
        self._pods_so_far = Counter[JobState]()

    def _workload(self, arrival: Arrival) -> Workload:
        workload = super()._workload(arrival)
        if workload not in self._gates and arrival.job in self._admission.jobs:
            is_whole = not self._admission.admits_pod_by_pod(arrival.job)
            self._gates[workload] = self._join(workload, arrival) if is_whole else PodGates(workload)
        return workload

    def _join(self, workload: Workload, arrival: Arrival) -> WholeGate:
        admission, application = self._admission, arrival.application
        if not (gate := self._submissions[arrival.job].get(application.name)):
            jobs = tuple(
                job for job in application.jobs if job in admission.jobs and not admission.admits_pod_by_pod(job)
            )
            gate = WholeGate(
                application.name,
                jobs,
                is_elastic=any(map(admission.is_elastic, jobs)),
                starts_admitted=not arrival.time and any(map(admission.starts_admitted, jobs)),
            )
            gate.is_active = not any(map(self._is_suspended, jobs))
            for job in jobs:
                self._submissions[job][application.name] = gate
        gate.join(workload)
        return gate

    def _is_suspended(self, job: JobState) -> bool:
        latest = self._actions.get(job, {}).get(False)
        return isinstance(latest, actions.Suspend) if latest else job.spec.suspend and job.spec.uses("suspend")

    def take(self, action: actions.WorkloadAction) -> None:
        for workload in self._workloads[self._cluster.jobs[action.job]].values():
            if isinstance(gate := self._gates.get(workload), WholeGate) and not workload.is_over:
                if isinstance(action, actions.Resize):
                    gate.resizes += action.to != workload.size
                else:
                    gate.is_active = isinstance(action, actions.Resume)
        super().take(action)

    def _apply(self, action: actions.WorkloadAction, workload: Workload) -> None:
        """Whether a workload is suspended is for admission to act on."""
        if isinstance(action, actions.Resize) or not isinstance(self._gates.get(workload), WholeGate):
            super()._apply(action, workload)

    def _gate_of(self, ask: Ask) -> WholeGate | PodGates | None:
        return self._gates.get(self._workloads[ask.job.listed][ask.application])

    def asks_wanted(self, asks: Sequence[Ask]) -> None:
        super().asks_wanted(asks)
        if isinstance(gates := self._gate_of(asks[0]), PodGates):
            job, workload = asks[0].job, gates.workload
            first, starts_admitted = self._pods_so_far[job] + 1, not workload.submitted
            if not (job.spec.running_on or job.spec.at or self._pods_so_far[job]):
                starts_admitted = self._admission.starts_admitted(job)
            self._pods_so_far[job] += len(asks)
            new = [
                PodGate(f"{job.spec.name} pod {number}", ask, gates, starts_admitted=starts_admitted)
                for number, ask in enumerate(asks, first)
            ]
            gates.add(new)
            for gate in new:
                self._admission.workload_changed(gate)

    def asks_created(self, asks: Sequence[Ask]) -> None:
        super().asks_created(asks)
        if isinstance(gates := self._gate_of(asks[0]), PodGates):
            for ask in asks:
                gates.forget(ask)

    def ask_ready(self, ask: Ask) -> None:
        super().ask_ready(ask)
        if gate := self._gate_of(ask):
            self._workloads[ask.job.listed][ask.application].ready[ask] = None
            self._admission.pod_ready(gate.of_ask[ask] if isinstance(gate, PodGates) else gate)

    def ask_ended(self, ask: Ask, outcome: Outcome, now: int, *, was_created: bool) -> None:
        super().ask_ended(ask, outcome, now, was_created=was_created)
        if isinstance(gates := self._gate_of(ask), PodGates):
            gates.forget(ask)
            self._admission.workload_changed(gates.of_ask.pop(ask))

    def job_cancelled(self, job: JobState) -> None:
        self._stale.update(dict.fromkeys(self._workloads[job].values()))
        for gate in self._submissions[job].values():
            self._admission.workload_changed(gate)

    def follow(self, decision: Admit | EvictWorkload | ReleaseQuota) -> None:
        gate = decision.workload
        assert isinstance(gate, WholeGate | PodGate), "admission knows only the workloads that it was told of"
        match decision:
            case Admit():
                gate.admit(decision.pods, {job: job.variants.get(decision.additions[job], job) for job in gate.jobs})
            case EvictWorkload():
                gate.is_active &= not decision.deactivates
                gate.evict(Outcome.PREEMPTED if decision.preemptor else Outcome.RESTARTED)
                self._admission.workload_changed(gate)
            case ReleaseQuota(pods=pods) if pods and isinstance(gate, WholeGate):
                gate.resize(pods)
            case _:
                return
        workloads = gate.members.values() if isinstance(gate, WholeGate) else [gate.owner.workload]
        self._stale.update(dict.fromkeys(workloads))

    def _sync(self, workload: Workload, now: int) -> Sequence[Decision]:
        if not (gate := self._gates.get(workload)):
            return super()._sync(workload, now)
        if isinstance(gate, WholeGate):
            self._admission.workload_changed(gate)
        return super()._sync(workload, now) or gate.next_step(workload)

    def _delay(self, workload: Workload, now: int) -> Reason | None:
        gate = self._gates.get(workload)
        if gate and workload.uncreated and gate.held_pods(workload) == len(workload.uncreated):
            return gate.reason(workload)
        return super()._delay(workload, now)

    def _create(self, workload: Workload, most: int, now: int) -> Sequence[Decision]:
        if not (gate := self._gates.get(workload)):
            return super()._create(workload, most, now)
        if steps := gate.next_step(workload):
            return steps
        creatable = islice(gate.creatable(workload, now), most)
        first, variant = next(creatable)
        if workload.spec.node_name:
            return self._bind(workload, first)
        alike = takewhile(lambda each: each[1] is variant, creatable)
        return [Create([first, *(ask for ask, _ in alike)], variant)]

    def why_not_created(self, jobs: Collection[JobState], now: int) -> Iterator[JobReason]:
        for job in jobs:
            for workload in self._workloads[job].values() if job.uncreated else ():
                gate = self._gates.get(workload)
                if gate and (held := gate.held_pods(workload)):
                    yield JobReason(job, held, gate.reason(workload))
                if others := len(workload.uncreated) - (held if gate else 0):
                    yield JobReason(job, others, self._obstacle(workload, now))
