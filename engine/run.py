"""Builds a simulation and its policies from a scenario, and runs it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from .notation.durations import TICKS_PER_SECOND, format_duration, parse_duration, ticks
from .notation.errors import refuse
from .notation.limits import TO_RAISE
from .notation.phrases import some_of
from .registry import POD_CONTROLLERS, Feature, Policy, child_system
from .scenario.model.children import Child, children_of
from .scenario.model.scenario import Scenario
from .simulation.causes import ApplicationStopped, RendezvousTimedOut
from .simulation.cluster import Cluster
from .simulation.events import ChildClusterEvent, Event, NodeIsPod, NodeReserved, Noted
from .simulation.invariants import InvariantChecker
from .simulation.ledger import Ledger
from .simulation.pod_invariants import PodChecker
from .simulation.policies import Admission, NodeAutoscaler, Placement, WorkloadController
from .simulation.ready_nodes import ready_nodes
from .simulation.simulation import Simulation

if TYPE_CHECKING:
    from .simulation.checkpoints import Checkpoint

_Kept = TypeVar("_Kept")


def build(scenario: Scenario, *, check_invariants: bool = False) -> Simulation:
    cluster = Cluster(scenario)
    placement, node_autoscaler = policies_for(cluster)
    checker = InvariantChecker(cluster, placement) if check_invariants else None
    admission = _start(scenario.admission.policy, cluster)
    simulation = Simulation(cluster, placement, node_autoscaler, checker, _controller(cluster, admission), admission)
    for child in children_of(scenario).values():
        _add_child(simulation, child, check_invariants)
    return simulation


def _add_child(simulation: Simulation, child: Child, check_invariants: bool) -> None:
    cluster = Cluster(child.scenario)
    placement = _start(child.scenario.placement, cluster)
    operator = partial(_start, child_system(), child, simulation.root)
    plane = simulation.add_child(child.name, cluster, placement, operator)
    if check_invariants:
        pods = PodChecker()
        plane.log.observe(InvariantChecker(cluster, placement))
        plane.log.observe(pods.of_child)
        simulation.root.log.observe(pods.of_parent)


def policies_for(cluster: Cluster) -> tuple[Placement, NodeAutoscaler | None]:
    return _start(cluster.scenario.placement, cluster), _start(cluster.scenario.node_autoscaler, cluster)


def _controller(cluster: Cluster, admission: Admission | None) -> WorkloadController | None:
    return resolve_name(POD_CONTROLLERS)(cluster, admission) if cluster.scenario.has(Feature.PODS) else None


def _start(policy: Policy, *arguments: object) -> Any:
    return resolve_name(f"{policy.package}.{policy.factory}")(*arguments) if policy.factory else None


class Run:
    """A finished run. Times are given as seconds, or as text such as "5m"."""

    is_observed = False
    """Whether it happened in a real cluster, and was not simulated."""
    limitations: Sequence[str] = ()
    """For one that was observed: what its recording does not show."""
    gaps: Sequence[tuple[int, int]] = ()
    """For one that was observed: the first and last tick of each span in which the cluster was not seen."""
    checkpoints: Sequence["Checkpoint"] = ()
    """For a long one: where a replay can begin."""

    def __init__(self, simulation: Simulation, at_least: int = 0, *, is_partial: bool = False) -> None:
        self.scenario = simulation.scenario
        self.is_partial = is_partial
        """Whether the simulation has further to go."""
        self.stopped_early = simulation.at_event_limit
        """Whether it was cut off at the event limit, which only a run that loops without end reaches."""
        self._unfinishable, self._keeps_draining = simulation.ending.unfinishable, simulation.ending.keeps_draining
        self._gave_up_after, self._keeps_evicting = simulation.ending.gave_up_after, simulation.ending.keeps_evicting
        if self.stopped_early or is_partial:
            self.end = simulation.now
        elif self.scenario.duration is not None:
            self.end = ticks(self.scenario.duration)
        elif simulation.ending.time is not None:
            self.end = max(at_least, simulation.ending.time)
        else:
            own = (each.event if isinstance(each, ChildClusterEvent) else each for each in reversed(simulation.events))
            changes = (event for event in own if not isinstance(event, NodeReserved | Noted))
            self.end = max(at_least, next(changes, Event(0)).time)
        self.events = [event for event in simulation.events if event.time <= self.end]

    @classmethod
    def of(cls, scenario: Scenario, at_least: float | str = 0) -> Self:
        least = moment(at_least, scenario)
        simulation = build(scenario)
        simulation.prolong(least)
        simulation.run()
        return cls(simulation, least)

    @property
    def duration(self) -> float:
        return self.end / TICKS_PER_SECOND

    def kept(self, make: Callable[["Run"], _Kept]) -> _Kept:
        """`make(self)`, which is made only once. Whoever shares the run shares that too."""
        made = vars(self).setdefault("_kept", {})
        if make not in made:
            made[make] = make(self)
        return cast(_Kept, made[make])

    @cached_property
    def children(self) -> dict[str, "ChildRun"]:
        """A view of each child cluster, by its name."""
        views = {name: ChildRun(self, child) for name, child in children_of(self.scenario).items()}
        for position, event in enumerate(self.events if views else ()):
            if isinstance(event, ChildClusterEvent):
                views[event.cluster].events.append(event.event)
                views[event.cluster].positions.append(position)
        return views

    @property
    def has_layers(self) -> bool:
        """Whether it has child clusters and sees inside them. A recording of a real cluster sees only their pods."""
        return bool(self.children) and not self.is_observed

    def _keep_timing_out(self) -> bool:
        causes = (event.cause for event in reversed(self.events) if isinstance(event, Noted))
        stops = (each for each in causes if isinstance(each, ApplicationStopped) and each.job in self._unfinishable)
        return isinstance(next(stops, None), RendezvousTimedOut)

    @property
    def stop_notice(self) -> str | None:
        if self._unfinishable:
            setback, remedy = "being preempted or evicted", "Give the job a checkpoint_every"
            if self._keep_timing_out():
                setback, remedy = "timing out before all asks had room", "Add nodes, let fewer such jobs start at once"
            return (
                f"The run was ended at {format_duration(self.duration)} with work undone. Beyond that point, "
                f"{some_of(self._unfinishable)} kept {setback}, and did not finish. {remedy}, or give the scenario a "
                "duration to see the attempts."
            )
        if self._keeps_draining or self._keeps_evicting:
            churn = "workloads kept being admitted and evicted"
            if self._keeps_draining:
                churn = "the autoscaler kept draining nodes and replacing them"
            return (
                f"The run was ended at {format_duration(self.duration)}. Beyond that point, {churn}. Give the scenario "
                "a duration to see that."
            )
        if self._gave_up_after:
            return (
                f"The run was ended at {format_duration(self.duration)}. The next "
                f"{self._gave_up_after // ticks(3600)}h showed only faults and their repairs, but a longer timer "
                "may still act. Give the scenario a duration to see further."
            )
        if not self.stopped_early:
            return None
        return (
            f"The run was stopped at {format_duration(self.duration)}, after {len(self.events):,} events, because it "
            f"seems to be stuck in a loop. The results cover it up to then. {TO_RAISE}"
        )

    def snapshot(self, at: float | str | None = None) -> dict[str, Any]:
        """The state after every event up to and including that time; by default, the end."""
        return self.snapshots([self.duration if at is None else at])[0]

    def snapshots(self, times: Iterable[float | str]) -> list[dict[str, Any]]:
        """Several snapshots, in the order asked for."""
        wanted = [moment(time, self.scenario) for time in times]
        check_reached(self, max(wanted, default=0))
        taken = {time: self._final_ledger.snapshot(time) for time in wanted if time >= self.end}
        if earlier := sorted(time for time in wanted if time < self.end):
            ledger, applied = Ledger(self.scenario), 0
            for time in earlier:
                while applied < len(self.events) and self.events[applied].time <= time:
                    ledger.apply(self.events[applied])
                    applied += 1
                taken[time] = ledger.snapshot(time)
        return [taken[time] for time in wanted]

    def ready_nodes(self, at: float | str) -> list[dict[str, Any]]:
        """The nodes that are ready at that time, each with its labels and the number of asks of each job on it."""
        return ready_nodes(self.events, moment(at, self.scenario))

    def summary(self) -> dict[str, Any]:
        return self._final_ledger.summary(self.end)

    @cached_property
    def _final_ledger(self) -> Ledger:
        ledger = Ledger(self.scenario)
        for event in self.events:
            ledger.apply(event)
        return ledger


class ChildRun(Run):
    """One child cluster's part of a run, with its own scenario and its own events. Nothing in it costs money."""

    def __init__(self, parent: Run, child: Child) -> None:
        self.parent, self.child, self.scenario = parent, child, child.scenario
        self.is_partial, self.stopped_early, self.end = parent.is_partial, parent.stopped_early, parent.end
        self.events = []
        self.positions: list[int] = []
        """Where each of its events stands in the parent's log."""

    @property
    def stop_notice(self) -> str | None:
        return self.parent.stop_notice

    def own_position(self, position: int | None) -> int | None:
        """How many of its events have happened, once so many of the parent's have."""
        return None if position is None else bisect_left(self.positions, position)

    @cached_property
    def pods(self) -> dict[str, int]:
        """The id of the parent's ask that each node is. A node for which no pod ever appeared is left out."""
        return {event.node: event.ask for event in self.events if isinstance(event, NodeIsPod)}


def simulate(scenario: Scenario, at_least: float | str = 0) -> Run:
    """Run a scenario to its end. One without a duration that settles before `at_least` is prolonged to then."""
    return Run.of(scenario, at_least)


def moment(time: float | str, scenario: Scenario) -> int:
    """The tick of a time that a person asks about."""
    try:
        seconds = parse_duration(time)
    except ValueError as error:
        raise refuse("", str(error)) from None
    if scenario.duration is not None and seconds > scenario.duration:
        end = format_duration(scenario.duration)
        raise refuse("", f"{format_duration(seconds)} is past the end. Use {end} or less, or raise the duration.")
    return ticks(seconds)


def check_reached(run: Run, time: int) -> None:
    if run.stopped_early and time > run.end:
        raise refuse("", f"{run.stop_notice} Ask for an earlier time.")
