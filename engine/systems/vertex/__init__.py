"""Ray on Vertex AI: Google's managed Ray clusters, scaled automatically or by hand."""

from ...registry import Feature, Policy, System
from .settings import VertexPoolSettings, VertexSettings

SYSTEM = System(
    package=__name__,
    node_autoscaler=Policy(
        kind="vertex",
        title="Ray on Vertex AI",
        package=__name__,
        factory="policy:VertexService",
        has=(
            Feature.AUTOSCALER,
            Feature.HEAD_NODE,
            Feature.STANDING_REQUESTS,
            Feature.STORED_RESULTS,
            Feature.RESIZE_REFUSALS,
            Feature.NODES_KEPT_FOR_GROUPS,
        ),
        also_has=lambda settings: [Feature.AUTOMATIC_SCALING] if VertexSettings.of(settings).mode == "auto" else [],
        usual_scheduler="ray",
    ),
    settings=(VertexSettings, VertexPoolSettings),
)
