"""Ray's limits on starting work again that has lost its node."""

from collections.abc import Callable

from ....simulation.control_plane import ControlPlane
from ....simulation.events import Noted
from ....simulation.state import Ask, Node
from ...ray.settings import RayJobSettings
from ..causes import OutOfRetries
from ..settings import TaskSettings

TASK_RETRIES = 3


class Retries:
    def __init__(self, plane: ControlPlane, was_drained: Callable[[Node], bool]) -> None:
        self._plane, self._was_drained = plane, was_drained
        self._lost_for_good: list[OutOfRetries] = []

    def __call__(self, ask: Ask) -> bool:
        """Whether the ask starts again. A loss after a drain uses up no retry, but an actor must allow restarts."""
        spec = ask.job.spec
        is_actor = RayJobSettings.of(spec).kind == "actor" and not spec.stops_application
        if (most := TaskSettings.of(spec).max_retries) is None:
            most = 0 if is_actor or spec.stops_application else TASK_RETRIES
        is_bundle = spec.placement_group and not spec.stops_application
        is_free = ask.node and self._was_drained(ask.node) and (most or not is_actor)
        if most < 0 or is_bundle or is_free or ask.application in self._plane.asks.applications_to_stop:
            return True
        owner = ask.application if spec.stops_application else ask
        owner.retries += 1
        if owner.retries > most:
            self._lost_for_good.append(OutOfRetries(spec.name, most))
        return owner.retries <= most

    def report(self) -> bool:
        """Logs what has been lost for good since the last call. Returns whether any driver waits for that."""
        lost, self._lost_for_good = self._lost_for_good, []
        for cause in lost:
            self._plane.log.record(Noted(self._plane.agenda.clock.now, cause))
        return any(not self._plane.cluster.jobs[cause.job].spec.detached for cause in lost)
