"""How the form's inputs are remembered."""

from typing import Any

from ..state import scenario_origin


def kept(name: str) -> dict[str, Any]:
    """Arguments for an input that keeps its value through edits and other pages, until another scenario is opened."""
    return {"key": f"sweep-{name}-{scenario_origin()}", "persist_state": "session"}
