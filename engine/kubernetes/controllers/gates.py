"""What keeps a workload's pods from being created until it is admitted, and stops them when it is evicted."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence

from ...simulation.decisions import Decision, Delete, Hold
from ...simulation.events import Outcome
from ...simulation.reasons.not_created import NotAdmitted
from ...simulation.state import Ask, JobState
from .workload import Workload


class WholeGate:
    """An `Admissible` for the jobs of one submission."""

    def __init__(self, name: str, jobs: tuple[JobState, ...], *, is_elastic: bool, starts_admitted: bool) -> None:
        self.name, self.jobs, self.is_elastic, self.starts_admitted = name, jobs, is_elastic, starts_admitted
        self.is_active = True
        self.resizes = 0
        self.members: dict[JobState, Workload] = {}
        """For the jobs that have arrived. A restart replaces them."""
        self._admitted: Mapping[JobState, int] | None = None
        self._is_awaiting_first_admission = starts_admitted
        self._variants: Mapping[JobState, JobState] = {}
        self._held: dict[Workload, dict[Ask, None]] = {}

    def join(self, workload: Workload) -> None:
        self._held.pop(self.members.get(workload.job, workload), None)
        self.members[workload.job] = workload
        workload.admitted_pods = self._admitted[workload.job] if self._admitted else 0
        if self._admitted or self._is_awaiting_first_admission:
            workload.release()
        else:
            workload.hold(self.reason(workload), Outcome.RESTARTED)

    def reason(self, workload: Workload) -> NotAdmitted:
        return NotAdmitted(workload.spec.name, self.name, workload.spec.queue)

    def pod_counts(self) -> dict[JobState, int]:
        return {job: self._pod_count(job) for job in self.jobs}

    def _pod_count(self, job: JobState) -> int:
        if job.cancelled:
            return 0
        return self.members[job].quota_pods if job in self.members else min(job.spec.count, job.spec.pods_in_all)

    def placed(self) -> Iterator[Ask]:
        return (ask for workload in self.members.values() for ask in workload.active if ask.node)

    @property
    def is_ready(self) -> bool:
        return all(workload.is_ready for workload in self.members.values())

    @property
    def _is_one_pod(self) -> bool:
        return len(self.jobs) == self.jobs[0].spec.count == 1 and any(each.is_bare for each in self.members.values())

    @property
    def is_stopping(self) -> bool:
        return not self._is_one_pod and any(each.is_pod_group and each.terminating for each in self.members.values())

    @property
    def ends_when_evicted(self) -> bool:
        return all(each.is_bare for each in self.members.values())

    @property
    def is_finished(self) -> bool:
        members = self.members
        if any(each.application.stopped and not each.application.restarts for each in members.values()):
            return True
        if self._admitted is None and self._is_one_pod and not self._pod_count(self.jobs[0]):
            return True  # It was evicted, and there is nothing to admit again while it terminates.
        return all(members[job].is_finished if job in members else job.cancelled for job in self.jobs)

    def admit(self, pods: Mapping[JobState, int], variants: Mapping[JobState, JobState]) -> None:
        was_held = not (self._admitted or self._is_awaiting_first_admission)
        self._variants, self._is_awaiting_first_admission = variants, False
        self.resize(pods)
        for workload in self.members.values() if was_held else ():
            workload.release()

    def resize(self, pods: Mapping[JobState, int]) -> None:
        self._admitted = pods
        for job, workload in self.members.items():
            workload.admitted_pods = pods[job]

    def evict(self, outcome: Outcome) -> None:
        self._admitted = None
        for workload in self.members.values():
            workload.admitted_pods = 0
            workload.hold(self.reason(workload), outcome)

    def held_pods(self, workload: Workload) -> int:
        """How many of its wanted pods wait for admission. They are the newest."""
        # Only an elastic workload's pods are gated one by one. Any other is just no longer suspended.
        uncounted = workload.uncounted_pods if self._admitted and not self.is_elastic else 0
        allowed = max((workload.admitted_pods or 0) + uncounted - len(workload.active), 0)
        return max(len(workload.uncreated) - allowed, 0)

    def next_step(self, workload: Workload) -> Sequence[Decision]:
        """Brings the log's list of held pods up to date."""
        count, before = self.held_pods(workload), self._held.pop(workload, {})
        held = dict.fromkeys(list(workload.uncreated)[-count:]) if count else {}
        if held:
            self._held[workload] = held
        freed = [ask for ask in before if ask not in held and not ask.ended]
        new = [ask for ask in held if ask not in before]
        return [Hold(workload.job, asks, is_held) for asks, is_held in ((freed, False), (new, True)) if asks]

    def creatable(self, workload: Workload, now: int) -> Iterator[tuple[Ask, JobState]]:
        variant, allowed = self._variants[workload.job], len(workload.uncreated) - self.held_pods(workload)
        return ((ask, variant) for _, ask in zip(range(allowed), workload.creatable(now), strict=False))


class PodGate:
    """An `Admissible` for one pod. Eviction deletes the pod, and a replacement is a workload of its own."""

    is_elastic, is_active, resizes, is_stopping, ends_when_evicted = False, True, 0, False, True

    def __init__(self, name: str, ask: Ask, owner: "PodGates", *, starts_admitted: bool) -> None:
        self.name, self.ask, self.owner, self.starts_admitted = name, ask, owner, starts_admitted
        self.jobs: tuple[JobState, ...] = (ask.job,)
        self._is_evicted = False

    def pod_counts(self) -> dict[JobState, int]:
        return {self.jobs[0]: 1}

    def placed(self) -> list[Ask]:
        return [self.ask] if self.ask.node and not (self.ask.leaving or self.ask.ended) else []

    @property
    def is_ready(self) -> bool:
        return self.ask.is_ready or self.ask.leaving

    @property
    def is_finished(self) -> bool:
        return self.ask.ended or self._is_evicted

    def admit(self, pods: Mapping[JobState, int], variants: Mapping[JobState, JobState]) -> None:
        self.owner.admit(self.ask, variants[self.jobs[0]])

    def evict(self, outcome: Outcome) -> None:
        self._is_evicted = True
        self.owner.steps.append(self.owner.workload.stop(self.ask, outcome))


class PodGates:
    """For the pods of one job's submission, where each is admitted by itself."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.of_ask: dict[Ask, PodGate] = {}
        self.held: dict[Ask, None] = {}
        self.steps: list[Hold | Delete] = []
        self._admitted = OrderedDict[Ask, JobState]()
        """Those that are still to be created."""

    def add(self, gates: Sequence[PodGate]) -> None:
        asks = [gate.ask for gate in gates]
        self.of_ask.update(zip(asks, gates, strict=True))
        self.held.update(dict.fromkeys(asks))
        self.steps.append(Hold(self.workload.job, asks, True))

    def admit(self, ask: Ask, variant: JobState) -> None:
        if ask in self.held:
            del self.held[ask]
            self._admitted[ask] = variant
            self.steps.append(Hold(self.workload.job, [ask], False))

    def forget(self, ask: Ask) -> None:
        """It has been created, or has ended."""
        self.held.pop(ask, None)
        self._admitted.pop(ask, None)

    def reason(self, workload: Workload) -> NotAdmitted:
        return NotAdmitted(workload.spec.name, self.of_ask[next(iter(self.held))].name, workload.spec.queue)

    def held_pods(self, workload: Workload) -> int:
        return len(self.held)

    def next_step(self, workload: Workload) -> Sequence[Decision]:
        steps, self.steps = self.steps, []
        for step in steps:
            if isinstance(step, Hold):
                step.asks = [ask for ask in step.asks if ask in workload.uncreated]
        return [step for step in steps if isinstance(step, Delete) or step.asks]

    def creatable(self, workload: Workload, now: int) -> Iterator[tuple[Ask, JobState]]:
        return iter(self._admitted.items())
