"""What a system can add to the notes on a scenario."""

from collections.abc import Iterable, Mapping

from ...notation.errors import Problem
from ...registry import Part
from ..model.children import Child
from ..model.pool_machines import Machine
from ..model.scenario import Scenario


class Notes(Part):
    module = "notes"

    def on_admission(self, scenario: Scenario) -> Iterable[Problem]:
        return ()

    def on_scheduler(self, scenario: Scenario) -> Iterable[Problem]:
        return ()

    def on_child(self, scenario: Scenario, child: Child) -> Iterable[Problem]:
        return ()

    def on_autoscaler(self, scenario: Scenario) -> Iterable[Problem]:
        return ()

    def why_never_launched(self, scenario: Scenario, machine: Machine, asked: Iterable[Mapping[str, float]]) -> str:
        """A clause on why the autoscaler would never launch a machine for these requests, although some fit it."""
        return ""
