"""Carries out what a cluster's workload controller decides."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from . import decisions
from .asks import AskLifecycle
from .causes import AlreadyRunning
from .clock import Clock
from .policies import WorkloadController
from .state import Application, Arrival, Ask, JobState


@dataclass
class Workloads:
    controller: WorkloadController
    _asks: AskLifecycle
    _clock: Clock
    _carry_out: Callable[[Sequence[decisions.Decision]], None]
    """For decisions of every kind. It hands those of this role back to `carry_out`."""
    _open: Callable[[Application], None]
    """Tells the scheduler of an application, which it may reject."""

    def reconcile(self) -> bool:
        """Returns whether the controller had anything to do."""
        has_acted = False
        while decided := self.controller.decide(self._clock.now):
            self._carry_out(decided)
            has_acted = True
        return has_acted

    def adopt(self, arrivals: Iterable[Arrival]) -> None:
        """Put the pods that already run on their nodes, before any other pod is created."""
        for arrival in arrivals:
            if arrival.job.spec.running_on and not (arrival.job.cancelled or arrival.application.stopped):
                self._carry_out(self.controller.already_running(arrival))

    def submit(self, arrival: Arrival) -> None:
        """Its pods are created at once, so that those of one instant keep the jobs' order."""
        self.controller.submitted(arrival)
        self.reconcile()

    def carry_out(self, decision: decisions.Control) -> None:
        asks = self._asks
        match decision:
            case decisions.Want(job, application, runtimes, requeued, node):
                asks.submit(job, application, runtimes, requeued=requeued, tied_to=node)
            case decisions.Create():
                self._create(decision.asks, decision.variant)
            case decisions.Hold():
                asks.log_hold(decision.job, decision.asks, is_held=decision.is_held)
            case decisions.Bind():
                if self._create([decision.ask], bypass_scheduler=True):
                    asks.place(decision.ask, decision.node, decision.cause)
            case decisions.Adopt(job, application, runtimes, node):
                adopted = asks.submit(job, application, runtimes, tied_to=node if job.is_daemon else None)
                for ask in self._create(adopted, bypass_scheduler=True):
                    asks.place(ask, node, AlreadyRunning(), has_started_up=True)
            case decisions.Delete():
                asks.delete(decision.ask, decision.outcome)

    def _create(self, asks: list[Ask], variant: JobState | None = None, *, bypass_scheduler: bool = False) -> list[Ask]:
        """Returns none if the scheduler rejects their application."""
        if asks:
            self._open(asks[0].application)
        if not asks or asks[0].ended:
            return []
        for ask in asks:
            ask.bypassed_scheduler = bypass_scheduler
        self._asks.create(asks, variant or asks[0].job)
        return asks
