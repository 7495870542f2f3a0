"""A run applies a change to a job's pods from 0s. Kubernetes applies it only to pods that are created afterwards."""

import re
from collections.abc import Iterable

_TEMPLATE = (
    *("tolerations", "label_selector", "node_affinity", "topology_spread", "pod_affinity", "pod_anti_affinity"),
    *("host_ports", "priority", "can_preempt", "grace_period", "other_scheduler", "node_name", "profile"),
)
_PATH = re.compile(rf"jobs\[([^\]]+)\]\.(?:{'|'.join(_TEMPLATE)})\b")


def with_new_templates(paths: Iterable[str]) -> list[str]:
    """The jobs whose pod templates these settings change."""
    return list(dict.fromkeys(match[1] for path in paths if (match := _PATH.match(path))))
