"""Changing Kueue's Configuration wherever it reads differently from the scenario."""

from collections.abc import Collection

from ....formats import Data, Value
from ....formats.resource_names import KUBERNETES_NAMES
from ....formats.writing import put
from ....formats.writing.draft import opened_for_editing
from ....notation.durations import format_duration
from ....scenario.model.admission import Admission
from ..reading import configuration
from ..reading.configuration import NO_WAIT_GATE, REQUEUING, gates_of_chart, is_old, settings_of, with_short_names
from ..reading.schema import NEWEST
from ..settings import KueueSettings

SETTINGS = tuple(name for name in KueueSettings.model_fields if name != "flavors")
_WAIT, _FAIR = "waitForPodsReady", "fairSharing"


def new_configuration() -> Data:
    """Without a list of integrations, Kueue would manage only Jobs."""
    frameworks = {"frameworks": list(configuration.FRAMEWORKS.values())}
    return {
        "apiVersion": f"{configuration.CONFIG_GROUP}/{NEWEST}",
        "kind": configuration.KIND,
        "integrations": frameworks,
    }


def admission_in(document: Value) -> Admission:
    return Admission.model_validate(settings_of(document))


def differing(one: Admission, other: Admission) -> list[str]:
    def meaning(admission: Admission, name: str) -> object:
        value = getattr(admission, name)
        return set(_prefixes(value)) if name == "excluded_resources" else value

    return [name for name in SETTINGS if meaning(one, name) != meaning(other, name)]


def tune_configuration(document: Value, admission: Admission) -> None:
    config = opened_for_editing(document, configuration.holder_of_config(document))
    now, wanted = KueueSettings.of(admission_in(document)), KueueSettings.of(admission)
    if (is_off := wanted.pods_ready_timeout == "never") != (now.pods_ready_timeout == "never"):
        _switch_waiting(document, config, is_on=not is_off)
    if now.fair_sharing != wanted.fair_sharing and is_old(config):
        put(config.value, [_FAIR, "enable"], wanted.fair_sharing)
    elif now.fair_sharing != wanted.fair_sharing:
        block = {"preemptionStrategies": list(wanted.preemption_strategies)}
        put(config.value, [_FAIR], block if wanted.fair_sharing else None)
    places: dict[str, tuple[list[str], object]] = {
        "recovery_timeout": ([_WAIT, "recoveryTimeout"], _duration(wanted.recovery_timeout)),
        "block_admission": ([_WAIT, "blockAdmission"], wanted.block_admission),
        "requeue_timestamp": ([_WAIT, "requeuingStrategy", "timestamp"], wanted.requeue_timestamp),
        "quota_check": (["resources", "quotaCheckStrategy"], wanted.quota_check),
        "excluded_resources": (["resources", "excludeResourcePrefixes"], _prefixes(wanted.excluded_resources) or None),
    }
    for name, key in REQUEUING.items():
        number = getattr(wanted, name)
        places[name] = [_WAIT, "requeuingStrategy", key], None if number is None else round(number)
    if wanted.fair_sharing:
        places["preemption_strategies"] = [_FAIR, "preemptionStrategies"], list(wanted.preemption_strategies)
    if not is_off:
        places["pods_ready_timeout"] = [_WAIT, "timeout"], _duration(wanted.pods_ready_timeout)
    # In v1beta1, switching something on changes the defaults of the rest, so the file is read again.
    for name in differing(admission_in(document), admission):
        if name in places:
            put(config.value, *places[name])


def _switch_waiting(document: Value, config: Value, *, is_on: bool) -> None:
    """Kueue takes feature gates in its flags, where the chart puts them, or in its Configuration, but not in both."""
    gates = gates_of_chart(document)
    own = [each for each in gates if each["name"].text() == NO_WAIT_GATE]
    if is_old(config):
        put(config.value, [_WAIT, "enable"], is_on)
    for each in own:
        each.value["enabled"] = not is_on
    if is_on:
        put(config.value, ["featureGates", NO_WAIT_GATE], None)
    elif gates and not own and not is_old(config):
        gates.value.append({"name": NO_WAIT_GATE, "enabled": True})
    elif not own and not is_old(config):
        put(config.value, ["featureGates", NO_WAIT_GATE], True)


def _duration(seconds: float | str | None) -> str | None:
    """Go has no unit for days."""
    if seconds is None or isinstance(seconds, str):
        return seconds and "0s"
    hours, rest = divmod(seconds, 3600)
    return (f"{hours:.0f}h" if hours else "") + (format_duration(rest) if rest or not hours else "")


def _prefixes(names: Collection[str]) -> list[str]:
    """The reverse of `with_short_names`."""
    implied = with_short_names(others := [name for name in names if KUBERNETES_NAMES.get(name, name) == name])
    return [*others, *(KUBERNETES_NAMES[name] for name in names if name not in implied)]
