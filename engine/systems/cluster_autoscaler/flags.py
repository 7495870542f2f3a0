"""Cluster Autoscaler's command-line flags: the setting that each gives, and how its value is written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from ...notation.durations import format_duration, parse_duration, parse_go_duration
from ...notation.errors import quote, suggest
from ...notation.limits import MAX_NODES
from .settings import Expander

NODES = "nodes"
AUTO_DISCOVERY = "node-group-auto-discovery"
SYSTEM_POD_TIMEOUT = "blocking-system-pod-distruption-timeout"
"""The real flag is spelt so."""

_NEVER = "87600h"
_BOOLEANS = {**dict.fromkeys(("1", "t", "true"), True), **dict.fromkeys(("0", "f", "false"), False)}


@dataclass(frozen=True)
class Flag:
    field: str
    parse: Callable[[str], Any]
    """Raises `ValueError` with the remedy."""
    spell: Callable[[Any], str] = str
    is_list: bool = False
    """The flag is given once for each entry of its setting."""

    @property
    def is_switch(self) -> bool:
        return self.parse is _boolean


def _boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError(f"{quote(text)} is not true or false. Use one of those.")
    return _BOOLEANS[text.lower()]


def _whole(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or len(text) > 12:
        raise ValueError(f"{quote(text)} is not a whole number. Use digits.")
    return int(text)


def _share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise ValueError(f"{quote(text)} is not a share. Write it like 0.5.")
    return min(float(text), 1)


def _duration(text: str) -> float:
    if text != "0" and parse_go_duration(text) is None:
        raise ValueError(f"Cluster Autoscaler does not start with the duration {quote(text)}. Write it like 90s or 2h.")
    return parse_duration(text)


def _go_duration(seconds: float) -> str:
    text = format_duration(seconds)
    return text if parse_go_duration(text) == seconds else f"{seconds:.3f}".rstrip("0").rstrip(".") + "s"


def _duration_or_never(text: str) -> float | str:
    return "never" if (parse_go_duration(text) or 0) >= (parse_go_duration(_NEVER) or 0) else _duration(text)


def _expanders(text: str) -> list[str]:
    """grpc asks a program of the person's own, so it is left out."""
    for name in (names := [name for name in text.split(",") if name != "grpc"]):
        if name not in get_args(Expander):
            raise ValueError(f"{quote(name)} is not an expander. {suggest(name, get_args(Expander))}")
    return names or ["random"]


def _named_alike(names: str, parse: Callable[[str], Any], spell: Callable[[Any], str] = str) -> dict[str, Flag]:
    return {name: Flag(name.replace("-", "_"), parse, spell) for name in names.split()}


FLAGS = {
    "scan-interval": Flag("interval", _duration, _go_duration),
    "max-nodes-total": Flag("max_workers", lambda text: _whole(text) or None, lambda most: str(most or 0)),
    "max-nodes-per-scaleup": Flag("max_nodes_per_scaleup", lambda text: _whole(text) or MAX_NODES),
    "max-graceful-termination-sec": Flag("max_graceful_termination", _whole, lambda seconds: str(round(seconds))),
    "expander": Flag("expander", _expanders, ",".join),
    "balancing-ignore-label": Flag("balancing_ignore_label", str, is_list=True),
    "balancing-label": Flag("balancing_label", str, is_list=True),
    SYSTEM_POD_TIMEOUT: Flag(
        "blocking_system_pod_timeout",
        _duration_or_never,
        lambda wait: _NEVER if wait == "never" else _go_duration(wait),
    ),
    **_named_alike(
        "scale-down-unneeded-time scale-down-delay-after-add scale-down-delay-after-delete "
        "scale-down-delay-after-failure max-node-provision-time max-pod-eviction-time",
        _duration,
        _go_duration,
    ),
    **_named_alike("scale-down-utilization-threshold scale-down-gpu-utilization-threshold", _share, "{:g}".format),
    **_named_alike("max-scale-down-parallelism max-drain-parallelism expendable-pods-priority-cutoff", _whole),
    **_named_alike(
        "scale-down-enabled enforce-node-group-min-size balance-similar-node-groups ignore-daemonsets-utilization "
        "skip-nodes-with-local-storage skip-nodes-with-system-pods skip-nodes-with-custom-controller-pods",
        _boolean,
        lambda is_on: str(is_on).lower(),
    ),
}

WITHOUT_BEARING = frozenset(
    (
        *("v", "vmodule", "logtostderr", "alsologtostderr", "stderrthreshold", "logging-format", "profiling"),
        *("cloud-provider", "cloud-config", "cluster-name", "namespace", "kubeconfig", "kubernetes", "address"),
        *("kube-client-qps", "kube-client-burst", "kube-api-content-type", "user-agent", "regional"),
        *("write-status-configmap", "status-config-map-name", "emit-per-nodegroup-metrics", "record-duplicated-events"),
        *("aws-use-static-instance-list", "debugging-snapshot-enabled", "max-inactivity", "max-failing-time"),
        *("leader-elect", "leader-elect-lease-duration", "leader-elect-renew-deadline", "leader-elect-retry-period"),
        *("leader-elect-resource-lock", "leader-elect-resource-name", "cordon-node-before-terminating"),
    )
)
"""The flags for logs, credentials and the like, which change no decision."""
