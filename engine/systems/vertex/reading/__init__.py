"""Reads a Vertex AI cluster."""
