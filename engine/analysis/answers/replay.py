"""A finished run, played again up to a moment, so that its policies can be asked about it."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

from ...notation.durations import TICKS_PER_SECOND, ticks
from ...run import ChildRun, Run, build
from ...simulation.checkpoints import Checkpoint
from ...simulation.control_plane import ControlPlane
from ...simulation.decisions import Decision
from ...simulation.events import Event
from ...simulation.policies import AutoscalerExplainer
from ...simulation.reasons import JobReason
from ...simulation.reasons.layers import HeadNotUp
from ...simulation.reasons.no_node import AutoscalerOff, AutoscalerStopped
from ...simulation.reasons.not_created import NotAdmitted
from ...simulation.simulation import Simulation
from ...simulation.state import JobState
from .outlook import pending_changes, position_after


class Replay:
    """It only goes forwards."""

    def __init__(self, run: Run, checkpoint: Checkpoint | None = None) -> None:
        simulation = checkpoint.resume(run.events) if checkpoint else build(run.scenario)
        simulation.prolong(run.end)
        self._follow(simulation, simulation.root, simulation.events)
        self.children = {name: ChildReplay(self, view) for name, view in run.children.items()}

    def _follow(self, simulation: Simulation, plane: ControlPlane, events: list[Event]) -> None:
        self.simulation, self.plane, self.cluster = simulation, plane, plane.cluster
        self.events = events
        """The cluster's log so far."""
        self.scheduler = plane.placement.explainer()
        assert isinstance(plane.node_autoscaler, AutoscalerExplainer | None), "it must explain itself"
        self.autoscaler = plane.node_autoscaler
        self.admission = plane.admission.explainer() if plane.admission else None
        self.now = -1
        self.pending = Counter[JobState]()
        """Without placeholders. A job that has none is left out."""
        self._by_listed_job = Counter[JobState]()
        """The log does not tell a job's variants apart."""
        self._counted = 0

    def play_to(self, time: int) -> None:
        """Through the whole of that instant."""
        while self.simulation.step(until=time):
            pass
        for cluster in (self, *self.children.values()):
            cluster._catch_up(time)

    def _catch_up(self, time: int) -> None:
        self.now = time
        for name, change in pending_changes(self.events[self._counted :]):
            self._by_listed_job[self.cluster.jobs[name]] += change
        self._by_listed_job = +self._by_listed_job
        self._counted = len(self.events)
        self.pending = self._by_listed_job.copy()
        for job in self._by_listed_job:
            for variant in job.variants.values():
                self.pending[variant] = sum(not ask.node or variant.is_stuck for ask in variant.asks)
                self.pending[job] -= self.pending[variant]
        self.pending = +self.pending

    def watch(self, time: int, inspect: Callable[["Replay", Sequence[Decision]], None]) -> None:
        """Play on through that instant, and call `inspect` with each cluster's decisions before they take effect."""
        self.play_to(time - 1)
        for cluster in (self, *self.children.values()):
            cluster.plane.before_decisions = partial(inspect, cluster)
        self.play_to(time)
        for cluster in (self, *self.children.values()):
            cluster.plane.before_decisions = None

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
        controller = self.plane.controller
        return list(controller.why_not_created(jobs, self.now)) if controller else []

    @property
    def scheduler_back_at(self) -> int | None:
        """Set while the scheduler is down."""
        back_at = self.plane.actions.scheduler_back_at
        return back_at if back_at > self.now else None

    def why_off(self) -> AutoscalerOff | None:
        if self.plane.node_autoscaler is None:
            return AutoscalerOff()
        if self.autoscaler and (off := self.autoscaler.why_off()):
            return off
        until = self.plane.passes.stopped_until
        return AutoscalerStopped(None if math.isinf(until) else until / TICKS_PER_SECOND) if until > self.now else None


class ChildReplay(Replay):
    """One child cluster of a replay. It moves with its parent."""

    def __init__(self, parent: Replay, view: ChildRun) -> None:
        simulation, name = parent.simulation, view.child.name
        self._follow(simulation, simulation.children[name], view.events[: view.own_position(len(simulation.events))])
        self.plane.log.observe(self.events.append)
        self.parent, self.child, self.operator, self.children = parent, view.child, simulation.operators[name], {}

    def play_to(self, time: int) -> None:
        self.parent.play_to(time)

    def why_off(self) -> AutoscalerOff | None:
        return super().why_off() if self.operator.head_is_up else HeadNotUp(self.child.name)

    def unsubmitted(self) -> dict[str, int]:
        """By job: the tasks that are due, and that a cluster made for them has yet to submit."""
        if not (waiting := self.operator.why_not_submitted()):
            return {}
        due = (self.cluster.jobs[job.name] for job in self.child.scenario.jobs if ticks(job.at) <= self.now)
        left = (job for job in due if not (job.submitted if waiting.stage == "ended" else job.asks or job.cancelled))
        return {job.spec.name: job.spec.count for job in left if job.spec.count}


def replay_to(run: Run, time: int, earlier: Replay | None = None) -> Replay:
    """It plays on from the earlier replay or from one of the run's checkpoints, whichever has less far to go."""
    if earlier and earlier.now > time:
        earlier = None
    checkpoint = next((each for each in reversed(run.checkpoints) if each.time <= min(time, run.end - 1)), None)
    if checkpoint and not (earlier and earlier.now >= checkpoint.time):
        try:
            return _resumed(run, checkpoint, time)
        except Exception:  # A replay from 0s is slower, and as right.
            logging.getLogger(__name__).exception("A checkpoint is of no use, so answers will take longer.")
            run.checkpoints = ()
    replay = earlier or Replay(run)
    replay.play_to(time)
    return replay


def _resumed(run: Run, checkpoint: Checkpoint, time: int) -> Replay:
    replay = Replay(run, checkpoint)
    replay.play_to(time)
    # A copy that had missed some of the state would give confident answers about another run.
    since = slice(checkpoint.position, position_after(run, time))
    if replay.events[since] != run.events[since]:
        raise RuntimeError("The copy of the simulation went another way than the run.")
    return replay
