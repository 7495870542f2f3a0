"""Memory that was typed into a form with no unit. In a file or a command a bare number is bytes, as for Kubernetes."""

from ...notation.errors import refuse
from ...notation.quantities import parse_typed_quantity
from .axes import Values, resource_of
from .plan import Plan


def refuse_bare_memory(path: str, value: object) -> None:
    """Raises `ScenarioError`. The value may be a mapping that holds an amount."""
    if isinstance(value, dict):
        for key, each in value.items():
            refuse_bare_memory(f"{path}.{key}", each)
    elif isinstance(value, list):
        for each in value:
            refuse_bare_memory(path, each)
    elif value is not None and resource_of(path) == "memory" and "label" not in path.rpartition("].")[2]:
        try:
            parse_typed_quantity(value, "memory")
        except ValueError as error:
            raise refuse(path, str(error)) from None


def check_typed_values(plan: Plan) -> None:
    """The values to try, and the ends and steps of their ranges. Raises `ScenarioError`."""
    for axis in plan.grid.axes:
        if isinstance(axis, Values):
            for value in axis.written():
                refuse_bare_memory(axis.path, value)
