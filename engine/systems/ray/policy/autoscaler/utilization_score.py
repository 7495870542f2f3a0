"""v2's score for a node that has been filled with asks. The highest wins. v1 shares its last two parts."""

from typing import NamedTuple

from .....simulation.state import Shape
from .....simulation.vectors import added
from .bin_packing import Amounts


class Score(NamedTuple):
    serves_selector: bool
    wastes_no_gpu: bool
    resources_asked_for: int
    min_utilization: float
    mean_utilization: float


def score(total: Amounts, free: Amounts, shapes: frozenset[Shape], gpu: int | None) -> Score:
    """`shapes` are those of all that the node has taken in this pass, and `gpu` is that resource's position."""
    asked_for = {at for shape in shapes for at in shape.named}
    return Score(
        any(shape.selector for shape in shapes),
        gpu is None or not total[gpu] or gpu in asked_for,
        len(asked_for),
        *utilization(total, free),
    )


def utilization(total: Amounts, free: Amounts) -> tuple[float, float]:
    """The least and the mean over the node's resources. Of two full nodes, the larger wins."""
    each = [amount * ((amount - room) / amount) ** 3 for amount, room in zip(total, free, strict=True) if amount]
    return min(each, default=0.0), added(each) / (len(each) or 1)
