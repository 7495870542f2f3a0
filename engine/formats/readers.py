"""Every kind of document that can be imported. The first reader that recognises a document reads it."""

from ..kubernetes.manifests import KUBERNETES
from ..systems.karpenter.reading.node_pools import NODE_CLASSES, NODE_POOLS
from ..systems.kuberay.reading.ray_clusters import KUBERAY
from ..systems.ray.reading.launcher import LAUNCHER
from ..systems.vertex.reading.persistent_resources import VERTEX
from ..systems.yunikorn.reading import YUNIKORN

READERS = (LAUNCHER, KUBERAY, VERTEX, NODE_POOLS, NODE_CLASSES, *YUNIKORN, *KUBERNETES)
