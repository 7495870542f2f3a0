"""What a recording keeps for Cluster Autoscaler: its two ConfigMaps and its annotations. Its flags are not kept."""

from typing import Any

import yaml

from ...live.trimming.kinds import Watched, Watching
from ...live.trimming.shapes import Context, embedded, entries, keep, name, pattern, plain, plain_fields
from .reading.configuration import OLD_STATUS
from .reading.pods import PREFIX, owned_by

_GROUPS = embedded({"nodeGroups": {"name": name, "health": plain_fields("minSize maxSize")}}, yaml.safe_dump)


def _status(text: Any, context: Context) -> Any:
    """Before release 1.30 the status is not YAML."""
    sizes = OLD_STATUS.findall(str(text))
    groups = [{"name": group, "health": {"minSize": least, "maxSize": most}} for group, least, most in sizes]
    return keep(yaml.safe_dump({"nodeGroups": groups}) if groups else text, _GROUPS, context)


class ClusterAutoscalerWatching(Watching):
    kinds = (
        Watched("ConfigMap", "configmaps", {"data": {"status": _status}}, name="cluster-autoscaler-status"),
        Watched(
            "ConfigMap",
            "configmaps",
            {"data": {"priorities": embedded(entries(plain, pattern))}},
            name="cluster-autoscaler-priority-expander",
        ),
    )
    annotations = {
        f"{PREFIX}safe-to-evict": plain,
        f"{PREFIX}safe-to-evict-local-volumes": name,
        f"{PREFIX}scale-down-disabled": plain,
    }
    draining_taints = ("ToBeDeletedByClusterAutoscaler",)
    words = "deletioncandidateofclusterautoscaler eks gke aks grp vmss"

    def owned_pod_fields(self, owner_kind: str) -> dict[str, str]:
        return {"owned_by": owned_by(owner_kind)}
