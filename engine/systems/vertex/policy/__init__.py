"""Ray on Vertex AI. docs/models/vertex.md gives the rules."""

from .service import VertexService

__all__ = ["VertexService"]
