"""What a dumped pod's status says of it."""

import re
from dataclasses import dataclass

from ...formats import Value

_STARTING = ("", "ContainerCreating", "PodInitializing")
_REASON = re.compile(r"[A-Za-z]{1,60}")


@dataclass(frozen=True, slots=True)
class Status:
    node: str
    """Empty if it has none yet."""
    is_terminating: bool
    stuck: str
    """Why it holds its room without running, such as ImagePullBackOff."""
    message: str


def has_ended(document: Value) -> bool:
    """A pod that was deleted before it was placed never will be."""
    is_withdrawn = document["metadata"]["deletionTimestamp"] and not document["spec"]["nodeName"]
    return bool(is_withdrawn) or document["status"]["phase"].text() in ("Succeeded", "Failed")


def status_of(document: Value) -> Status:
    status, node = document["status"], document["spec"]["nodeName"].text()
    if not node:
        refusals = (each for each in status["conditions"] if each["type"].text() == "PodScheduled")
        return Status("", False, "", next(((each["message"] or each["reason"]).text() for each in refusals), ""))
    if document["metadata"]["deletionTimestamp"]:
        return Status(node, True, "", "")
    for container in (*status["initContainerStatuses"], *status["containerStatuses"]):
        waiting = container["state"]["waiting"]
        if (reason := waiting["reason"].text()) not in _STARTING:
            # The kubelet alternates between these two.
            stuck = "ImagePullBackOff" if reason == "ErrImagePull" else reason
            return Status(node, False, stuck if _REASON.fullmatch(stuck) else "Waiting", waiting["message"].text())
    return Status(node, False, "", "")
