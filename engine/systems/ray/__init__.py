"""Ray: its scheduler, and its autoscalers v2, v1, 1.3 and 1.0."""

from ...registry import Feature, Policy, System, Variant
from .settings import RayJobSettings, RayPoolSettings, RaySettings

SYSTEM = System(
    package=__name__,
    placement=Policy(
        kind="ray",
        title="Ray's scheduler",
        factory="policy.scheduler.scheduler:RayScheduler",
        ask_noun="task",
        has=(Feature.TASKS, Feature.PLACEMENT_GROUPS, Feature.NESTED_TASKS, Feature.STORED_RESULTS),
    ),
    node_autoscaler=Policy(
        kind="ray",
        title="Ray's autoscaler",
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
        variants={
            "ray:v2": Variant(
                "Ray's autoscaler v2", "version", "v2", (Feature.POOL_PRIORITIES, Feature.NODES_KEPT_FOR_GROUPS)
            ),
            "ray:v1": Variant("Ray's autoscaler v1", "version", "v1", (Feature.NODES_KEPT_FOR_GROUPS,)),
            "ray:1.3": Variant("Ray's autoscaler 1.3", "version", "1.3"),
            "ray:1.0": Variant("Ray's autoscaler 1.0", "version", "1.0"),
        },
        usual_scheduler="ray",
    ),
    settings=(RaySettings, RayPoolSettings, RayJobSettings),
)
