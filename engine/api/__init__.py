"""The entry points of the engine for the dashboard. Pages import the names in their `__all__`, and nothing else.

Each module has one job. This file imports none of them, so that a page loads only the ones that it uses.
"""
