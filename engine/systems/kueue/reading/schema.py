"""The names in Kueue's API, and the checks that all of its objects share."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Collection
from typing import Any, get_args

from ....formats import Report, Value
from ....notation.errors import quote
from .. import settings

GROUP, NEWEST = "kueue.x-k8s.io", "v1beta2"
PREFIX = f"{GROUP}/"
"""How Kueue's labels, annotations and scheduling gates begin."""
QUEUE_NAME, PRIORITY_CLASS = f"{PREFIX}queue-name", f"{PREFIX}priority-class"
POD_GROUP, POD_GROUP_SIZE = f"{PREFIX}pod-group-name", f"{PREFIX}pod-group-total-count"
ELASTIC = f"{PREFIX}elastic-job"
DEFAULT_LOCAL_QUEUE = "default"

CLUSTER_QUEUE, COHORT, LOCAL_QUEUE, FLAVOR = "ClusterQueue", "Cohort", "LocalQueue", "ResourceFlavor"
WORKLOAD, WORKLOAD_PRIORITY_CLASS = "Workload", "WorkloadPriorityClass"

AMOUNTS = {"nominal_quota": "nominalQuota", "borrowing_limit": "borrowingLimit", "lending_limit": "lendingLimit"}
CHOICES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "queueing_strategy": (("queueingStrategy",), get_args(settings.QueueingStrategy)),
    "within_cluster_queue": (("preemption", "withinClusterQueue"), get_args(settings.WithinClusterQueue)),
    "reclaim_within_cohort": (("preemption", "reclaimWithinCohort"), get_args(settings.ReclaimWithinCohort)),
    "borrow_within_cohort": (("preemption", "borrowWithinCohort", "policy"), get_args(settings.BorrowWithinCohort)),
    "when_can_borrow": (("flavorFungibility", "whenCanBorrow"), get_args(settings.Fungibility)),
    "when_can_preempt": (("flavorFungibility", "whenCanPreempt"), get_args(settings.Fungibility)),
    "flavor_preference": (("flavorFungibility", "preference"), get_args(settings.Preference)),
    "stop_policy": (("stopPolicy",), get_args(settings.StopPolicy)),
}
"""For each of a ClusterQueue's settings that is one of a few words: its place in the spec, and those words."""
THRESHOLD, WEIGHT = ("preemption", "borrowWithinCohort", "maxPriorityThreshold"), ("fairSharing", "weight")
MAY_STOP_SEARCH = "MayStopSearch"
OLD_MAY_STOP_SEARCH = {"when_can_borrow": "Borrow", "when_can_preempt": "Preempt"}
"""Every release takes these in v1beta1, and only later ones the new word."""

_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")


def of_kueue(*kinds: str) -> Callable[[dict[Any, Any]], bool]:
    """One with a missing or misspelt apiVersion is taken too, so that the refusal can name that."""

    def recognises(document: dict[Any, Any]) -> bool:
        version = unicodedata.normalize("NFKC", str(document.get("apiVersion"))).lower()
        return document.get("kind") in kinds and ("kueue" in version or "." not in version)

    return recognises


def meant_kind(document: dict[Any, Any]) -> str:
    """For an object of Kueue's API whose kind is misspelt, and would otherwise be passed over. Else empty."""
    if not str(document.get("apiVersion")).startswith(PREFIX):
        return ""
    kinds = {each.lower(): each for each in (CLUSTER_QUEUE, COHORT, LOCAL_QUEUE, FLAVOR, WORKLOAD_PRIORITY_CLASS)}
    written = unicodedata.normalize("NFKC", str(document.get("kind"))).lower()
    return next((kinds[each] for each in difflib.get_close_matches(written, kinds, n=1, cutoff=0.85)), "")


def version_of(document: Value, group: str = GROUP) -> str:
    known = (NEWEST, "v1beta1", *(["v1alpha1"] if document["kind"].text() == COHORT else []))
    part = document["apiVersion"].required(f"apiVersion: {group}/{NEWEST}")
    if (version := part.text().removeprefix(f"{group}/")) not in known or version == part.text():
        raise part.refuse(f"{quote(part.text())} is not a version that is read. Use {group}/{NEWEST} or v1beta1.")
    return version


def parent_key(document: Value) -> str:
    """The field of a ClusterQueue's or a Cohort's spec that names the cohort above it."""
    if document["kind"].text() == COHORT:
        return "parent" if version_of(document) == "v1alpha1" else "parentName"
    return "cohortName" if version_of(document) == NEWEST else "cohort"


def checked_name(part: Value) -> str:
    """Empty if there is none."""
    if part and not _NAME.fullmatch(part.text()):
        remedy = "Use lower-case letters, digits, dashes and dots, and fill in any template."
        raise part.refuse(f"Kubernetes would refuse the name {quote(part.text())}. {remedy}")
    return part.text()


def own_name(document: Value) -> str:
    return checked_name(document["metadata"]["name"].required("name: team-a"))


def choice(part: Value, choices: Collection[str]) -> str | None:
    if part and part.text() not in choices:
        raise part.refuse(f"Kueue would refuse {quote(part.text())} here. Use one of: {', '.join(choices)}.")
    return part.text() or None


def check_keys(mapping: Value, known: Collection[str], report: Report, elsewhere: Collection[str] = ()) -> None:
    """A typo or a wrong indentation would otherwise lose a setting. `elsewhere` are keys of nearby levels."""
    by_lower_case = {name.lower(): name for name in known}
    for key, part in ((key, part) for key, part in mapping.items() if key not in known):
        if key in elsewhere:
            raise part.refuse("Kueue has no such field at this level. Check its indentation.")
        if close := difflib.get_close_matches(key.lower(), by_lower_case, n=1, cutoff=0.7):
            raise part.refuse(f"Kueue has no such field. Did you mean {by_lower_case[close[0]]}?")
        report.ignored("Some fields are unknown to Kueue 0.19, and are left out.", part.path)
