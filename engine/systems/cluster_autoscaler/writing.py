"""Writes Cluster Autoscaler's flags into its Deployment or its Helm values."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any

from ...formats import Data, Value
from ...formats.writing import DataFormat, Draft, put
from ...kubernetes.manifests.writing.workloads import PodWriter
from ...notation.limits import MAX_NODES
from ...scenario.model.cluster import Pool
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .flags import FLAGS, NODES, SYSTEM_POD_TIMEOUT
from .reading.command_line import Given, container_of, flags_of, helm_values, minor_release
from .reading.configuration import FLAGS_READER, KIND, NEWER_DEFAULTS_SINCE, parse_nodes
from .reading.node_groups import pool_of
from .reading.pods import PREFIX
from .settings import ClusterAutoscalerJobSettings


def _blank(scenario: Scenario) -> list[Data]:
    values: Data = {"autoscalingGroups": [{"name": pool.name, **_sizes(pool)} for pool in scenario.pools]}
    if any(pool.priority for pool in scenario.pools):
        lowest, patterns = min(pool.priority for pool in scenario.pools), dict[int, list[str]]()
        for pool in scenario.pools:  # The expander takes no priority below -1.
            patterns.setdefault(pool.priority - min(lowest, 0), []).append(f"^{re.escape(pool.name)}$")
        values["expanderPriorities"] = dict(sorted(patterns.items()))
    return [values]


def _sizes(pool: Pool) -> Data:
    return {"minSize": pool.min, "maxSize": MAX_NODES if pool.max is None else pool.max}


def _tune(draft: Draft) -> None:
    document = draft.objects[-1]
    changes = dict(_tuned_flags(draft, document))
    if any(flag.is_scripted for flag in flags_of(document)):
        words = (f"--{name}={text}" for name, texts in changes.items() for text in texts)
        draft.note("The flags are inside a shell command, which is left as it is. Set these by hand", words)
    else:
        for name, texts in changes.items():
            _set_flag(document, name, texts)
    _tune_node_groups(draft, document)
    if draft.is_new:
        draft.notes.append("Add your cloudProvider, and put in the cloud's name for each node group.")
    else:
        draft.note(
            "Priorities are not written back. Check the priority expander's ConfigMap for these pools", _ranked(draft)
        )
    draft.note("The cloud, and not this file, holds the machines of these pools", (pool.name for pool in draft.pools))
    draft.restate(pools=())


def _ranked(draft: Draft) -> Iterator[str]:
    return (f"{pool.name} ({pool.priority})" for pool in draft.pools if pool.priority)


def _tuned_flags(draft: Draft, document: Value) -> Iterator[tuple[str, list[str]]]:
    tuned = draft.tuned(draft.read().autoscaler, draft.wanted.autoscaler)
    if "interval" in tuned:
        tuned["interval"] = draft.wanted.autoscaler.pass_interval
    is_old = (minor_release(document) or NEWER_DEFAULTS_SINCE) < NEWER_DEFAULTS_SINCE
    for name, flag in FLAGS.items():
        if flag.field in tuned and not (is_old and name == SYSTEM_POD_TIMEOUT):
            yield name, list(tuned[flag.field]) if flag.is_list else [flag.spell(tuned[flag.field])]


def _set_flag(document: Value, name: str, texts: list[str]) -> None:
    """The flag keeps its places as far as it has them. Surplus ones go, the last first, so that none shifts."""
    given = [flag for flag in flags_of(document) if flag.name == name]
    for flag, text in zip(given, texts, strict=False):
        _replace(document, flag, text)
    for flag in reversed(given[len(texts) :]):
        for place in filter(None, (flag.value_place, replace(flag.place, value=True))):
            del _holder(document, place)[place.location[-1]]
    for number, text in enumerate(texts[len(given) :], len(given)):
        if "kind" in document:
            container = container_of(document)
            key = "command" if container["command"] and not container["args"] else "args"
            container.value[key] = [*(container[key].value or ()), f"--{name}={text}"]
        else:
            put(helm_values(document).value, ["extraArgs", f"{name}_{number}" if number else name], _typed(text))


def _replace(document: Value, flag: Given, text: str) -> None:
    place = flag.place if flag.value_place is None else flag.value_place
    is_keyed = isinstance(place.location[-1], str)
    spelt = _typed(text) if is_keyed else f"--{flag.name}={text}" if flag.value_place is None else text
    _holder(document, place)[place.location[-1]] = spelt


def _holder(document: Value, place: Value) -> Any:
    """The list or the mapping in which a value stands."""
    return reduce(getitem, place.location[len(document.location) : -1], document.value)


def _typed(text: str) -> object:
    """Helm writes a large number with an exponent, so only short ones are left without quotes."""
    if re.fullmatch(r"-?\d{1,6}(\.\d{1,4})?", text):
        return float(text) if "." in text else int(text)
    return {"true": True, "false": False}.get(text, text)


def _tune_node_groups(draft: Draft, document: Value) -> None:
    pools = {pool.name: pool for pool in draft.pools}
    flags = [
        flag for flag in flags_of(document) if flag.name == NODES and re.match(r"\d+:\d+:[^${<]+$", flag.text or "")
    ]
    owners = [pool_of(parse_nodes(flag).name, pools) for flag in flags]
    counts, written = Counter(owners), set()
    for flag, name in zip(flags, owners, strict=True):
        if name is None or counts[name] > 1 or flag.is_scripted:
            continue
        written.add(name)
        sizes = _sizes(pools[name])
        if isinstance(flag.place.value, dict):
            for key, size in sizes.items():
                if flag.place[key].integer() != size:
                    put(flag.place.value, [key], size)
        elif (text := f"{sizes['minSize']}:{sizes['maxSize']}:{(flag.text or '').split(':', 2)[2]}") != flag.text:
            _replace(document, flag, text)
    unbounded = (name for name in pools if name in written and pools[name].max is None)
    draft.note(f"A node group needs a max, so these pools got {MAX_NODES:,}", unbounded)
    draft.note(
        "No one flag gives the min and max of these pools, so set them in the cloud",
        (name for name in pools if name not in written),
    )


class ClusterAutoscalerFile(DataFormat):
    key, title, file_name, autoscaler = KIND, "Cluster Autoscaler's Helm values or Deployment", "values.yaml", KIND
    reader = FLAGS_READER
    blank = staticmethod(_blank)
    tune = staticmethod(_tune)


class ClusterAutoscalerPodWriter(PodWriter):
    def annotations(self, job: Job, scenario: Scenario) -> dict[str, str]:
        own = ClusterAutoscalerJobSettings.of(job)
        is_marked = own.marked_safe_to_evict or not own.safe_to_evict
        return {f"{PREFIX}safe-to-evict": str(own.safe_to_evict).lower()} if is_marked else {}
