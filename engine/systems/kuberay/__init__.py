"""KubeRay's objects. A RayCluster is read as a Ray cluster of its own, or as pods beside other Kubernetes objects."""

from ...registry import System

SYSTEM = System(
    package=__name__,
)
