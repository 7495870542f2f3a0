"""Reads KubeRay's objects."""
