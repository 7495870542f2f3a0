"""Which listed pods are replicas of one template, so that a dump's pods need not be read one by one."""

import re
from hashlib import blake2b
from typing import Any

from msgspec.msgpack import encode

from ...formats import Value
from .objects import is_dumped

_OWN_METADATA = ("name", "uid", "resourceVersion", "creationTimestamp", "managedFields", "selfLink")
_OWN_ANNOTATIONS = ("cni.projectcalico.org/", "k8s.v1.cni.cncf.io/", "k8s.ovn.org/")
"""Network plug-ins note each pod's addresses under these."""
_TOKEN_VOLUME = re.compile(rb"kube-api-access-\w{5}")


def likeness(pod: Value) -> bytes:
    """Equal for pods that differ only in their status and in what the cluster gives each one, such as its node.

    Any other difference counts, whether or not it is read. That costs time, but never a wrong job.
    """
    own = pod["metadata"]
    metadata = _without(own.value, _OWN_METADATA) | {"annotations": _annotations(own["annotations"])}
    owners = own["ownerReferences"]
    if not owners or any(each["kind"].value == "Node" for each in owners):  # Its job is then named after it.
        metadata["name"] = own["name"].value
    shared = metadata, _without(pod["spec"].value, ("nodeName",)), is_dumped(pod)
    try:
        spelt = encode(shared)
    except OverflowError:  # A number of over 64 bits.
        spelt = repr(shared).encode()
    return blake2b(_TOKEN_VOLUME.sub(b"", spelt)).digest()


def _without(mapping: dict[Any, Any] | None, keys: tuple[str, ...]) -> dict[Any, Any]:
    return {key: value for key, value in (mapping or {}).items() if key not in keys}


def _annotations(annotations: Value) -> list[tuple[str, object]]:
    return [(key, part.value) for key, part in annotations.items() if not key.startswith(_OWN_ANNOTATIONS)]
