"""Suggests changes of settings that may resolve an answer. Nothing here runs a scenario."""
