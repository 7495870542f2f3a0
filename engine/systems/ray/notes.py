"""Settings of Ray's autoscaler that do not do what they seem to."""

from collections.abc import Iterable, Iterator, Mapping

from ...notation.errors import Problem
from ...scenario.checks.system_notes import Notes
from ...scenario.model.pool_machines import Machine
from ...scenario.model.scenario import Scenario
from .settings import RaySettings

_SPEED_MEANT_AS_OFF = 0.01
_AT_SPEED_ZERO = {
    "v2": "v2 still launches one node for each pool in every pass",
    "v1": "v1 always lets five nodes of each pool boot at once",
    "1.3": "Ray 1.3 always lets five nodes of each pool boot at once",
}


class RayNotes(Notes):
    def on_autoscaler(self, scenario: Scenario) -> Iterator[Problem]:
        settings = RaySettings.of(scenario.autoscaler)
        speed, version = settings.upscaling_speed, settings.version
        if speed is not None and speed < _SPEED_MEANT_AS_OFF and version in _AT_SPEED_ZERO:
            unset = ", and reads 0 as not set" if speed == 0 and version != "v2" else ""
            yield Problem(
                "autoscaler.upscaling_speed",
                f"{speed:g} does not switch scaling off: {_AT_SPEED_ZERO[version]}{unset}. To keep a pool at one size, "
                "give it the same min and max.",
            )

    def why_never_launched(self, scenario: Scenario, machine: Machine, asked: Iterable[Mapping[str, float]]) -> str:
        saves_gpu_node = RaySettings.of(scenario.autoscaler).version == "1.3" and machine.resources.get("gpu")
        if saves_gpu_node and not any(each.get("gpu") for each in asked):
            return "Ray 1.3 never launches a GPU node for work that needs no GPU"
        return ""
