"""The ray-cluster chart's values. The RayCluster that they give is tuned, and its changes are carried back."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

from ....formats import Data, Found, Reader, Value
from ....formats.writing import DataFormat, Draft, FileSettings, put
from ....formats.writing.edited_data import changes, is_same
from ....formats.writing.spelling import cluster_name
from ....formats.writing.untuned import Untuned
from ....notation.errors import Location
from ....scenario.model.scenario import Scenario
from ..reading.helm_values import (
    DEFAULTS,
    GROUP_PLACES,
    HEAD_KEYS,
    is_helm_values,
    rendered,
    with_defaults,
    worker_values,
)
from ..reading.worker_groups import NO_MAX
from .worker_groups import RELEASE


class HelmValuesFile(DataFormat):
    key, title, file_name = "kuberay-helm", "KubeRay Helm values", "values.yaml"

    def __init__(self, objects: DataFormat) -> None:
        """`objects` is the format of the RayCluster itself."""
        self._objects = objects
        self.autoscaler, self.implied_pools, self.sections = objects.autoscaler, objects.implied_pools, objects.sections
        self.reader = Reader(self.title, is_helm_values, self._read)

    def _read(self, document: Value, found: Found) -> None:
        self._objects.reader.read(rendered(document), found)

    def for_scenario(self, scenario: Scenario) -> "HelmValuesFile":
        objects = self._objects.for_scenario(scenario)
        assert isinstance(objects, DataFormat)
        return HelmValuesFile(objects)

    def suits(self, scenario: Scenario) -> bool:
        return self._objects.suits(scenario)

    def prepared(self, scenario: Scenario) -> Scenario:
        return self._objects.prepared(scenario)

    def without_untuned(self, untuned: Untuned) -> Scenario:
        return self._objects.without_untuned(untuned)

    def blank(self, scenario: Scenario) -> list[Data]:
        name = scenario.ray_clusters[0].name if scenario.ray_clusters else cluster_name(scenario)
        image = {"repository": "rayproject/ray", "tag": RELEASE}
        return [{"fullnameOverride": name, "image": image, "head": {"rayVersion": RELEASE}}]

    def objections(self, draft: Draft, file: FileSettings) -> Iterable[str]:
        return self._objects.objections(self._of_clusters(draft), file)

    def _of_clusters(self, draft: Draft) -> Draft:
        return replace(draft, objects=list(map(rendered, draft.objects)), reader=self._objects.reader)

    def tune(self, draft: Draft) -> None:
        clusters = self._of_clusters(draft)
        self._objects.tune(clusters)
        draft.wanted = clusters.wanted
        for values, cluster in zip(draft.objects, clusters.objects, strict=True):
            _carry_back(values, cluster)
            lost = (line.partition(": ")[0] for line in changes(_essence(rendered(values)), _essence(cluster)))
            draft.note("The chart has no value for these parts of the RayCluster", lost)
        if draft.is_new:
            draft.note(
                "Values describe one RayCluster, so these were left out",
                (each.name for each in draft.wanted.ray_clusters[1:]),
            )


def _essence(cluster: Value) -> Data:
    """Without what the chart decides by itself: the order of the groups, their containers' names, and empty values."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            inner = {
                key: plain(each) for key, each in value.items() if key not in ("name", "image") or "image" not in value
            }
            return {key: each for key, each in inner.items() if each and (key, each) != ("maxReplicas", NO_MAX)}
        return [plain(each) for each in value] if isinstance(value, list) else value

    groups = {
        group["groupName"].text(): group.value
        for group in cluster["spec"]["workerGroupSpecs"]
        if group["maxReplicas"].value != 0
    }
    essence: Data = plain(cluster.value | {"spec": cluster["spec"].value | {"workerGroupSpecs": groups}})
    return essence


def _carry_back(values: Value, cluster: Value) -> None:
    spec = cluster["spec"]
    # The chart reads a maxReplicas of 0 as no limit, so such a group is disabled.
    groups = {each["groupName"].text(): each for each in spec["workerGroupSpecs"] if each["maxReplicas"].value != 0}
    _arrange(values, list(groups))
    now, merged = rendered(values), with_defaults(values)
    _patch(values, ("annotations",), now["metadata"]["annotations"].value, cluster["metadata"]["annotations"].value)
    for key in HEAD_KEYS:
        _patch(values, ("head", key), now["spec"][key].value, spec[key].value)
    holders = [(merged["head"], now["spec"]["headGroupSpec"], spec["headGroupSpec"])]
    for (name, holder), own in zip(worker_values(merged), now["spec"]["workerGroupSpecs"], strict=True):
        holders.append((holder, own, groups[name]))
    common = merged["common"]["containerEnv"].value or ()
    for holder, before, wanted in holders:
        for key, place in GROUP_PLACES.items():
            old, new = _at(before.value, place), _at(wanted.value, place)
            if is_same(old or None, new or None):
                continue
            if key == "containerEnv":
                new = [each for each in new or () if each not in common]
            _patch(
                values,
                (*holder.location[len(values.location) :], key),
                holder[key].value,
                NO_MAX if key == "maxReplicas" and not new else new,
            )


def _arrange(values: Value, wanted: list[str]) -> None:
    present = {name: group.location[len(values.location) :] for name, group in worker_values(with_defaults(values))}
    main = next((name for name, place in present.items() if place == ("worker",)), None)
    added = [name for name in wanted if name not in present]
    if main and main not in wanted and added:
        put(values.value, ["worker", "groupName"], added.pop(0))
        del present[main]
    for name in (name for name in present if name not in wanted):
        put(values.value, [*present[name], "disabled"], True)
    for name in added:
        is_main = with_defaults(values)["worker"]["groupName"].text() == name
        put(values.value, [*(["worker"] if is_main else ["additionalWorkerGroups", name]), "disabled"], False)
        if not is_main:
            put(values.value, ["additionalWorkerGroups", name, "replicas"], 0)


def _at(data: Any, path: Location) -> Any:
    return reduce(
        lambda each, step: (each[step] if isinstance(step, int) else each.get(step)) if each else None, path, data
    )


def _patch(values: Value, path: Location, old: Any, new: Any) -> None:
    """Only a null removes one of the chart's defaults."""
    if isinstance(old, dict) and isinstance(new, dict | None):
        for key in old | (new or {}):
            _patch(values, (*path, key), old.get(key), (new or {}).get(key))
    elif is_same(old, new) or (not isinstance(new, bool) and str(old) == str(new)):
        return
    elif new is None and _at(DEFAULTS, path) is not None:
        put(values.value, path, True)
        _at(values.value, path[:-1])[path[-1]] = None
    else:
        put(values.value, path, new)
