"""Carries out what a cluster's admission decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import decisions, events
from .clock import Agenda
from .log import ClusterLog
from .nodes import Setbacks
from .policies import Admission, GatedController


@dataclass
class Admitting:
    admission: Admission
    _controller: GatedController
    _agenda: Agenda
    _log: ClusterLog
    _setbacks: Setbacks
    _carry_out: Callable[[Sequence[decisions.Decision]], None]
    """For decisions of every kind. It hands those of this role back to `carry_out`."""
    _planned_wake: int | None = None

    def step(self, now: int) -> bool:
        """Returns whether admission had anything to do."""
        if decided := self.admission.decide(now):
            self._carry_out(decided)
        return bool(decided)

    def plan_wake(self) -> None:
        """Most timers are overtaken by pods that become ready, so a timer prolongs the run only while it is set."""
        if (wake := self.admission.next_wake()) is not None and wake != self._planned_wake:
            self._agenda.at(wake).awaited_while += (lambda: self.admission.next_wake() is not None,)
        self._planned_wake = wake

    def carry_out(self, decision: decisions.Admitting) -> None:
        now, workload, record = self._agenda.clock.now, decision.workload, self._log.record
        about = now, workload.name, workload.jobs[0].spec.queue, tuple(job.spec.name for job in workload.jobs)
        match decision:
            case decisions.Enqueue():
                record(events.WorkloadQueued(*about))
                return
            case decisions.Admit():
                flavors = {job.spec.name: each for job, each in decision.flavors.items()}
                pods = sum(decision.pods.values())
                record(
                    events.WorkloadAdmitted(*about, decision.quota, pods, decision.cause, flavors, decision.is_growth)
                )
            case decisions.ReleaseQuota():
                record(events.QuotaReleased(*about, decision.quota, is_all=decision.pods is None))
            case decisions.EvictWorkload(preemptor=None):
                record(events.WorkloadEvicted(*about, None, decision.cause))
            case decisions.EvictWorkload(preemptor=preemptor) if preemptor:
                for_job = preemptor.jobs[0].spec.name
                record(events.WorkloadEvicted(*about, for_job, decision.cause))
                for ask in workload.placed():
                    assert ask.node, "it is placed"
                    job, node = ask.job.spec.name, ask.node.name
                    record(events.AskPreempted(now, job, ask.id, False, node, for_job, decision.cause))
        if isinstance(decision, decisions.EvictWorkload):
            self._setbacks.add(now, self._setbacks.evictions)
        self._controller.follow(decision)
