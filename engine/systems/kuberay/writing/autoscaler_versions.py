"""Which autoscaler a RayCluster names, and the worker group settings that KubeRay takes only with v2."""

from collections.abc import Iterator

from ....formats import Value
from ....formats.writing import Draft, FileSettings, put
from ...ray.reading.clusters import FIRST_WITH_PRIORITY, release
from ...ray.settings import RaySettings
from ...ray.writing.clusters import keep_as_in_file, skip_v2_settings
from ..reading.objects import CLUSTER_AT, cluster_spec
from ..reading.worker_groups import V2_KEYS, V2_VARIABLE, names_v2, ray_container, v2_keys, v2_variable

_FIRST_WITH_V2 = (2, 10)


def set_variable(holder: Value, name: str, value: str | None) -> None:
    others = [each.value for each in holder["env"] if each["name"].text() != name]
    variables = others if value is None else [*others, {"name": name, "value": value}]
    if variables or holder["env"]:
        put(holder.value, ["env"], variables or None)


def name_version(document: Value, version: str) -> None:
    """KubeRay refuses the field beside the variable, and its v1alpha1 has no such field."""
    spec = cluster_spec(document)
    head = ray_container(spec["headGroupSpec"])
    if _is_alpha(document):
        set_variable(head, V2_VARIABLE, "1" if version == "v2" else "0")
    else:
        put(spec.value, ["autoscalerOptions", "version"], version)
        set_variable(head, V2_VARIABLE, None)


def skip_what_would_be_refused(draft: Draft, document: Value, pools: list[str]) -> None:
    """`pools` are the document's worker groups."""
    if _is_alpha(document):
        for field, key in (V2_KEYS | {"labels": "labels"}).items():
            reason = f"A worker group of ray.io/v1alpha1 has no {key}. Move the file to ray.io/v1"
            keep_as_in_file(draft, field, pools, reason)
    skip_v2_settings(draft, pools, RaySettings.of(draft.wanted.autoscaler).version)
    if (release(cluster_spec(document)["rayVersion"].text()) or (0, 0)) < FIRST_WITH_PRIORITY:
        prioritised = [pool.name for pool in draft.pools if pool.priority and pool.name in pools]
        reason = "KubeRay refuses a priority unless rayVersion is 2.56.0 or later. Upgrade Ray first"
        keep_as_in_file(draft, "priority", prioritised, reason)


def settle_version(draft: Draft, document: Value) -> None:
    """After a change to the autoscaler's version or to what depends on it, make the rest of the cluster agree."""
    spec, wanted = cluster_spec(document), draft.wanted.autoscaler
    if wanted.kind != "ray" and v2_variable(spec):
        set_variable(ray_container(spec["headGroupSpec"]), V2_VARIABLE, None)
    needing = [group for group in spec["workerGroupSpecs"] if v2_keys(group)]
    if needing and not names_v2(spec):
        if wanted.kind == "ray" and RaySettings.of(wanted).version == "v2":
            name_version(document, "v2")
            draft.notes.append("The file names autoscaler v2, which a group's idleTimeoutSeconds and priority need.")
        else:
            sentence = "Without autoscaler v2 KubeRay refuses idleTimeoutSeconds and priority, so they are removed from"
            draft.note(sentence, (group["groupName"].text() for group in needing))
            for group in needing:
                for key in v2_keys(group):
                    del group.value[key]
    if wanted.kind == "ray" and spec["autoscalerOptions"]["version"].text() == "v2":
        pods = [group["template"]["spec"] for group in (spec["headGroupSpec"], *spec["workerGroupSpecs"])]
        if restarting := [pod for pod in pods if pod["restartPolicy"].text("Never") != "Never"]:
            draft.notes.append("With autoscaler v2 KubeRay refuses pods that restart, so restartPolicy is Never.")
            for pod in restarting:
                pod.value["restartPolicy"] = "Never"


def objections(draft: Draft, file: FileSettings) -> Iterator[str]:
    for spec in filter(None, (cluster_spec(each) for each in draft.objects if each["kind"].text() in CLUSTER_AT)):
        is_too_old = (release(spec["rayVersion"].text()) or _FIRST_WITH_V2) < _FIRST_WITH_V2
        if is_too_old and spec["enableInTreeAutoscaling"].flag() and names_v2(spec):
            yield f"Ray {spec['rayVersion'].text()} has no autoscaler v2, which came with 2.10."


def _is_alpha(document: Value) -> bool:
    return document["apiVersion"].text().endswith("v1alpha1")
