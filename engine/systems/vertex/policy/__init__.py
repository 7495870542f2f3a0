"""Ray on Vertex AI. docs/models/vertex.md gives the rules."""
