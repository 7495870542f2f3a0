"""Ray on Vertex AI: Google's managed Ray clusters, scaled automatically or by hand."""

from ...registry import Feature, Policy, System, Variant
from .settings import VertexPoolSettings, VertexSettings

SYSTEM = System(
    package=__name__,
    node_autoscaler=Policy(
        kind="vertex",
        title="Ray on Vertex AI",
        factory="policy.service:VertexService",
        has=(
            Feature.AUTOSCALER,
            Feature.HEAD_NODE,
            Feature.STANDING_REQUESTS,
            Feature.STORED_RESULTS,
            Feature.RESIZE_REFUSALS,
            Feature.NODES_KEPT_FOR_GROUPS,
        ),
        variants={"vertex:auto": Variant("Ray on Vertex AI", "mode", "auto", (Feature.AUTOMATIC_SCALING,))},
        usual_scheduler="ray",
    ),
    settings=(VertexSettings, VertexPoolSettings),
)
