"""Importing this registers the wording of every system's causes and reasons."""

from ...kubernetes import wording as why_kubernetes  # noqa: F401
from ...systems.cluster_autoscaler.wording import causes, reasons  # noqa: F401
from ...systems.karpenter.wording import causes as karpenter  # noqa: F401
from ...systems.karpenter.wording import reasons as why_karpenter  # noqa: F401
from ...systems.ray.wording import causes as ray  # noqa: F401
from ...systems.ray.wording import causes_before_v2  # noqa: F401
from ...systems.ray.wording import reasons as why_ray  # noqa: F401
from ...systems.vertex import wording  # noqa: F401
from ...systems.yunikorn.wording import causes as yunikorn  # noqa: F401
from ...systems.yunikorn.wording import reasons as why_schedulers  # noqa: F401
from . import actions, applications, general, why_asks, why_nodes  # noqa: F401
