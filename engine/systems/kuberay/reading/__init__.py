"""Reads KubeRay's objects."""

from ....formats import Importer
from .ray_clusters import KUBERAY


class KubeRayImporter(Importer):
    readers = (KUBERAY,)
    guide = "KubeRay", "A RayCluster, RayJob or RayService"
