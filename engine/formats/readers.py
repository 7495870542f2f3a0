"""Every kind of document that can be imported. The first reader that recognises a document reads it."""

from .karpenter.node_pools import NODE_CLASSES, NODE_POOLS
from .kubernetes import KUBERNETES
from .ray.kuberay import KUBERAY
from .ray.launcher import LAUNCHER
from .ray.vertex import VERTEX
from .yunikorn import YUNIKORN

READERS = (LAUNCHER, KUBERAY, VERTEX, NODE_POOLS, NODE_CLASSES, *YUNIKORN, *KUBERNETES)
