"""A finished run, played again up to a moment, so that its policies can be asked about it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from ...notation.durations import TICKS_PER_SECOND
from ...run import Run, build
from ...simulation.decisions import Decision
from ...simulation.policies import AutoscalerExplainer
from ...simulation.reasons import JobReason
from ...simulation.reasons.no_node import AutoscalerOff, AutoscalerStopped
from ...simulation.reasons.not_created import NotAdmitted
from ...simulation.state import JobState
from .outlook import pending_changes


class Replay:
    """It only goes forwards."""

    def __init__(self, run: Run) -> None:
        self.simulation = simulation = build(run.scenario)
        simulation.prolong(run.end)
        self.cluster = simulation.root.cluster
        self.scheduler = simulation.root.placement.explainer()
        assert isinstance(simulation.root.node_autoscaler, AutoscalerExplainer | None), "it must explain itself"
        self.autoscaler = simulation.root.node_autoscaler
        self.admission = simulation.root.admission.explainer() if simulation.root.admission else None
        self.now = -1
        self.pending = Counter[JobState]()
        """Without placeholders. A job that has none is left out."""
        self._by_listed_job = Counter[JobState]()
        """The log does not tell a job's variants apart."""
        self._counted = 0

    def play_to(self, time: int) -> None:
        """Through the whole of that instant."""
        simulation = self.simulation
        while simulation.step(until=time):
            pass
        self.now = time
        for name, change in pending_changes(simulation.events[self._counted :]):
            self._by_listed_job[self.cluster.jobs[name]] += change
        self._by_listed_job = +self._by_listed_job
        self._counted = len(simulation.events)
        self.pending = self._by_listed_job.copy()
        for job in self._by_listed_job:
            for variant in job.variants.values():
                self.pending[variant] = sum(not ask.node or variant.is_stuck for ask in variant.asks)
                self.pending[job] -= self.pending[variant]
        self.pending = +self.pending

    def watch(self, time: int, inspect: Callable[[Sequence[Decision]], None]) -> None:
        """Play on through that instant, and call `inspect` with each batch of decisions before it is carried out."""
        self.play_to(time - 1)
        self.simulation.root.before_decisions = inspect
        self.play_to(time)
        self.simulation.root.before_decisions = None

    def not_created(self, jobs: Collection[JobState]) -> list[JobReason]:
        """The controller's reasons, with admission's own for the pods that it holds."""
        found = self._controller_says(jobs)
        if not self.admission:
            return found
        held = [each for each in found if isinstance(each.reason, NotAdmitted)]
        return [*self.admission.why_held(held), *(each for each in found if not isinstance(each.reason, NotAdmitted))]

    def held(self, jobs: Collection[JobState]) -> list[JobReason]:
        """The pods that wait for admission, by workload."""
        found = self._controller_says(jobs) if self.admission else ()
        return [each for each in found if isinstance(each.reason, NotAdmitted)]

    def _controller_says(self, jobs: Collection[JobState]) -> list[JobReason]:
        controller = self.simulation.root.controller
        return list(controller.why_not_created(jobs, self.now)) if controller else []

    @property
    def scheduler_back_at(self) -> int | None:
        """Set while the scheduler is down."""
        back_at = self.simulation.root.actions.scheduler_back_at
        return back_at if back_at > self.now else None

    def why_off(self) -> AutoscalerOff | None:
        if self.simulation.root.node_autoscaler is None:
            return AutoscalerOff()
        if self.autoscaler and (off := self.autoscaler.why_off()):
            return off
        until = self.simulation.root.passes.stopped_until
        return AutoscalerStopped(None if math.isinf(until) else until / TICKS_PER_SECOND) if until > self.now else None
