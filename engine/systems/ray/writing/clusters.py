"""What the writers of Ray clusters share."""

import re
from collections.abc import Collection

from ....formats import Data
from ....formats.writing import Draft, put
from ....formats.writing.draft import Equivalents
from ....notation.fields import Section
from ....notation.phrases import some_of
from ....registry import Feature
from ....scenario.model.cluster import Autoscaler
from ....scenario.model.scenario import Scenario
from ..reading.clusters import HEAD_POOL, RAY_NAMES
from ..settings import RaySettings

_WORD = r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?"
_LABEL_KEY = re.compile(rf"([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_WORD}", re.ASCII)
_LABEL_VALUE = re.compile(f"({_WORD})?", re.ASCII)


class RayEquivalents(Equivalents):
    def normalised(self, section: Section) -> Data:
        if not isinstance(section, Autoscaler):
            return {}
        ray = RaySettings.of(section)
        values: Data = {"head": {name: amount for name, amount in ray.head.items() if amount}}
        if ray.upscaling_speed is None and (ray.target_utilization_fraction is None or ray.version == "v2"):
            values["upscaling_speed"] = 1
        if ray.version == "1.0" and ray.target_utilization_fraction is None:
            values["target_utilization_fraction"] = 0.8
        return values


def ray_name(resource: str) -> str:
    return RAY_NAMES.get(resource, resource)


def with_head_pool_as_head(scenario: Scenario) -> Scenario:
    """A KubeRay cluster that was imported without an autoscaler, and given one since, still has its head as a pool."""
    head = next((pool for pool in scenario.pools if pool.name == HEAD_POOL), None)
    if head is None or not scenario.has(Feature.HEAD_NODE):
        return scenario
    pools = tuple(pool for pool in scenario.pools if pool is not head)
    settings = scenario.autoscaler.model_copy(update={"head": head.resources})
    return scenario.model_copy(update={"pools": pools, "autoscaler": settings})


def keep_as_in_file(draft: Draft, field: str, pools: Collection[str], reason: str) -> None:
    """Give up writing one setting of these pools, and say why."""
    now = draft.read().pools
    own = {name: getattr(now[name], field) for name in pools if name in now}
    if held := [pool.name for pool in draft.pools if pool.name in own and getattr(pool, field) != own[pool.name]]:
        draft.notes.append(f"{reason}. It was not written for {some_of(held)}.")
        draft.restate(p.model_copy(update={field: own[p.name]}) if p.name in held else p for p in draft.pools)


def skip_v2_settings(draft: Draft, pools: Collection[str], version: str) -> None:
    """The other autoscalers ignore these, and KubeRay and old releases of Ray refuse them."""
    if draft.wanted.autoscaler.kind != "ray" or version != "v2":
        keep_as_in_file(draft, "idle_timeout", pools, "Only autoscaler v2 takes an idle timeout for one pool")
        keep_as_in_file(draft, "priority", pools, "Only autoscaler v2 takes a pool's priority")


def skip_invalid_labels(draft: Draft) -> None:
    now, pools, invalid = draft.read().pools, [], []
    for pool in draft.pools:
        own, labels = now[pool.name].labels if pool.name in now else {}, dict(pool.labels)
        for key, value in pool.labels.items():
            if own.get(key) != value and not (_LABEL_KEY.fullmatch(key) and _LABEL_VALUE.fullmatch(value)):
                invalid.append(f"{key}={value} of {pool.name}")
                put(labels, [key], own.get(key))
        pools.append(pool.model_copy(update={"labels": labels}))
    draft.note("A label has up to 63 letters, digits, dots, dashes and underscores. These were not written", invalid)
    draft.restate(pools)


def note_version(draft: Draft, remedy: str) -> None:
    wanted, written = (RaySettings.of(each.autoscaler).version for each in (draft.wanted, draft.read()))
    if draft.wanted.autoscaler.kind == "ray" and wanted != written:
        draft.notes.append(f"The file gives version {written} of Ray's autoscaler, not {wanted}. {remedy}")
        draft.restate(version=written)
