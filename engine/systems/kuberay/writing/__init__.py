"""Writes KubeRay's worker groups."""
