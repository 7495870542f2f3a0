"""What the readers of Ray clusters share."""

import math
import re

from ....formats.found import Data, Found
from ....formats.values import Value

FIRST_WITH_PRIORITY = (2, 56)
USUAL_CPUS = 4
"""Stands in where a file does not say how many a node has."""

_RELEASE = re.compile(r"(\d{1,2})\.(\d{1,3})")
_TPU_HEAD = re.compile(r"TPU-.+-head")
_NOT_ASKED_FOR = "object_store_memory"


def release(text: str) -> tuple[int, int] | None:
    """Of a version or image tag such as `2.9.0-py310`."""
    match = _RELEASE.match(text)
    return (int(match[1]), int(match[2])) if match else None


def is_marker(resource: str) -> bool:
    """Whether Ray adds it only so that a task can ask for a kind of node."""
    return resource.startswith("accelerator_type:") or bool(_TPU_HEAD.fullmatch(resource))


def declared_resources(declared: Value) -> dict[str, float]:
    """Ray's autoscaler takes whole numbers only."""
    return {name: math.ceil(amount) for name, amount in declared.resources().items() if name != _NOT_ASKED_FOR}


def set_cluster(found: Found, origin: Value, name: str, settings: Data) -> None:
    """Settings of kind `none` are those of a cluster that does not scale."""
    earlier = found.autoscaler.data["kind"] if found.autoscaler else None
    if earlier in ("none", "ray", "vertex"):
        found.report.assumed(
            "A scenario has one Ray cluster, so the workers of several are pooled under one autoscaler."
        )
    if earlier == "none":
        found.autoscaler = None
    if earlier != "ray" or settings["kind"] != "none":
        found.set_autoscaler(origin, settings)
    found.scheduler["kind"] = "ray"
    if name:
        found.top.setdefault("name", name)
