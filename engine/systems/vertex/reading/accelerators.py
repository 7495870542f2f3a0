"""The accelerators of Vertex AI's `machineSpec`."""

from ....formats import Data, Refusals, Value
from ....machines.catalogue import InstanceType, accelerator_prices
from ....notation.errors import quote, suggest

_TYPES = (
    *("ACCELERATOR_TYPE_UNSPECIFIED", "NVIDIA_TESLA_K80", "NVIDIA_TESLA_P100", "NVIDIA_TESLA_V100", "NVIDIA_TESLA_P4"),
    *("NVIDIA_TESLA_T4", "TPU_V2", "TPU_V3", "NVIDIA_TESLA_A100", "NVIDIA_A100_80GB", "TPU_V4_POD", "NVIDIA_L4"),
    *("TPU_V5_LITEPOD", "NVIDIA_H100_80GB", "NVIDIA_H100_MEGA_80GB", "NVIDIA_H200_141GB", "NVIDIA_B200"),
    *("NVIDIA_GB200", "NVIDIA_RTX_PRO_6000"),
)
"""In the order of the API's enum, whose numbers the SDK's `to_json` writes."""
_ON_N1 = _TYPES[1:6]
_BUILT_INTO = {
    "NVIDIA_TESLA_A100": ("a2-highgpu", "a2-megagpu"),
    "NVIDIA_A100_80GB": ("a2-ultragpu",),
    "NVIDIA_L4": ("g2-",),
    "NVIDIA_H100_80GB": ("a3-highgpu", "a3-edgegpu"),
}
_ATTACHABLE: dict[str, tuple[tuple[int, ...], int]] = dict.fromkeys(_ON_N1[1:], ((1, 2, 4), 24))
_ATTACHABLE["NVIDIA_TESLA_V100"] = (1, 2, 4, 8), 12
"""How many an N1 machine can have, and the most vCPUs for each, from Vertex AI's table of valid numbers of GPUs."""
_USUAL_GPU = "NVIDIA_TESLA_V100"


def attached_accelerators(kind: Value, count: int, instance: InstanceType, refusals: Refusals) -> Data:
    """The pool's fields for those that are not built into its machine."""
    if not count:
        if kind and _model(kind, refusals) != _TYPES[0]:
            refusals.report.warning("An acceleratorType without an acceleratorCount attaches nothing.", refusals.of)
        return {}
    built_in = instance.resources.get("gpu")
    if (model := _model(kind, refusals)) == _TYPES[0] and not built_in:
        raise kind.refuse("Vertex AI refuses an acceleratorCount without a type. Name one, such as NVIDIA_TESLA_T4.")
    if reason := mismatch(model, count, instance):
        refusals.add(reason)
    if built_in:
        return {}
    if model.startswith("TPU"):
        refusals.report.ignored("TPUs are counted as GPUs.", refusals.of)
    attached: Data = {"accelerator_type": model, "accelerator_count": count}
    if model not in (prices := accelerator_prices()):
        refusals.report.assumed(f"An accelerator that the catalogue lacks costs as much as {_USUAL_GPU}.", model)
        attached["price_per_hour"] = round(instance.price_per_hour + count * prices[_USUAL_GPU], 6)
    return attached


def mismatch(model: str, count: int, instance: InstanceType) -> str:
    """Why Vertex AI does not give this machine these accelerators. Empty if it does, or if that is not known."""
    if not instance.name.startswith("n1-" if model in _ON_N1 else _BUILT_INTO.get(model, "")):
        return f"the acceleratorType {model} does not go with the machineType {instance.name}"
    if built_in := instance.resources.get("gpu"):
        counts = [int(built_in)]
    else:
        usual, cpus_for_each = _ATTACHABLE.get(model, ((), 0))
        counts = [each for each in usual if each * cpus_for_each >= instance.resources.get("cpu", 0)]
    if counts and count not in counts:
        return f"the acceleratorCount on {instance.name} must be {' or '.join(map(str, counts))}"
    return ""


def _model(kind: Value, refusals: Refusals) -> str:
    """A name that is not known here may be newer than this list."""
    spelt = kind.text(_TYPES[0])
    if spelt.isdecimal() and kind.integer() < len(_TYPES):
        return _TYPES[kind.integer()]
    model = spelt.upper().replace("-", "_")
    if model not in _TYPES and not model.startswith(("NVIDIA_", "TPU_")):
        alike = [each for each in _TYPES if each.endswith(f"_{model}")] or _TYPES[1:]
        raise kind.refuse(f"{quote(spelt)} is not an accelerator type of Vertex AI. {suggest(model, alike)}")
    if model != spelt:
        refusals.add("an acceleratorType must be spelt like NVIDIA_TESLA_T4")
    return model
