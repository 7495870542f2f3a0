"""Writes the Ray cluster launcher's YAML."""
