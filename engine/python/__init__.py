"""The interface for notebooks and scripts. It calls the commands' own functions; docs/python.md describes it.

Loading a scenario and running it needs only `scenarios` and `run`, which load other libraries when they are used.
"""
