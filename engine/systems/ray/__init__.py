"""Ray: its scheduler, and its autoscalers v2, v1, 1.3 and 1.0."""

from ...registry import Feature, Policy, System
from .settings import RayJobSettings, RayPoolSettings, RaySettings

_BY_RELEASE = {"v2": (Feature.POOL_PRIORITIES, Feature.NODES_KEPT_FOR_GROUPS), "v1": (Feature.NODES_KEPT_FOR_GROUPS,)}


def _features_of_release(settings: RaySettings) -> tuple[str, ...]:
    return (f"ray:{settings.version}", *_BY_RELEASE.get(settings.version, ()))


SYSTEM = System(
    package=__name__,
    placement=Policy(
        kind="ray",
        title="Ray's scheduler",
        package=__name__,
        factory="policy.scheduler:RayScheduler",
        ask_noun="task",
        has=(Feature.TASKS, Feature.PLACEMENT_GROUPS, Feature.NESTED_TASKS, Feature.STORED_RESULTS),
    ),
    node_autoscaler=Policy(
        kind="ray",
        title="Ray's autoscaler",
        package=__name__,
        factory="policy.autoscaler:ray_autoscaler",
        has=(
            Feature.AUTOSCALER,
            Feature.AUTOMATIC_SCALING,
            Feature.HEAD_NODE,
            Feature.STANDING_REQUESTS,
            Feature.STORED_RESULTS,
            Feature.CLUSTER_MAX,
            Feature.PASS_INTERVAL,
            Feature.SURPLUS_NODES,
        ),
        also_has=_features_of_release,
        usual_scheduler="ray",
    ),
    settings=(RaySettings, RayPoolSettings, RayJobSettings),
)
