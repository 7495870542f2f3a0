"""Scenarios as files, presets and links."""
