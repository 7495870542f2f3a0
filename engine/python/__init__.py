"""The interface for notebooks and scripts. It calls the commands' own functions; docs/python.md describes it.

Loading a scenario and running it needs only `scenarios` and `run`, which load other libraries when they are used.
"""

from importlib import import_module


def load_function(name: str) -> object:
    """Each of the other functions is in a module of its own name."""
    return getattr(import_module(f".{name}", __name__), name)
