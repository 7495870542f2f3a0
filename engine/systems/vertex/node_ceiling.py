"""The node ceiling of a Ray cluster on Vertex AI under VPC peering. Every count here includes the head."""

from bisect import bisect_left, bisect_right


def ceiling(nodes_at_creation: int) -> int:
    sizes = range(2 * nodes_at_creation + 1)
    return bisect_right(sizes, _band(nodes_at_creation), lo=nodes_at_creation, key=_band) - 1


def smallest_start(wanted: int) -> int:
    """The fewest nodes at creation with which a cluster can grow to this size."""
    return bisect_left(range(wanted), _band(wanted), lo=1, key=_band)


def _band(nodes: int) -> tuple[int, ...]:
    """A cluster can reach the sizes that need the same three address ranges. This never falls as the size rises."""
    return tuple(-_prefix_length(addresses) for addresses in (2 * nodes, 64 * nodes, max(32, 16 + nodes)))


def _prefix_length(addresses: int) -> int:
    return min(29, 32 - (addresses - 1).bit_length())
