"""The parts of a wait and of the bill. In JSON, each goes by its name in lower case."""

from enum import IntEnum


class WaitPart(IntEnum):
    """In the order in which a cold start goes through them."""

    RAY_REACTION = 0
    QUEUE = 1
    NODE_REACTION = 2
    BOOT = 3
    STARTUP = 4
    ROOM = 5
    ABANDONED = 6


class CostPart(IntEnum):
    WORKING = 0
    IDLE_IN_WORKERS = 1
    STARTING = 2
    SPARE_ROOM = 3
    EMPTY_NODES = 4


WAIT_WORDS = {
    WaitPart.RAY_REACTION: ("Ray's reaction", "Until Ray's autoscaler asked for the worker."),
    WaitPart.QUEUE: (
        "The queue",
        "Held by Kueue, by its queue's limits, by a ResourceQuota or by its controller, as a suspended Job is.",
    ),
    WaitPart.NODE_REACTION: ("The node autoscaler's reaction", "Until the node autoscaler launched the node."),
    WaitPart.BOOT: ("The node's boot", "From the node's launch until it was ready."),
    WaitPart.STARTUP: ("The pod's start-up", "A Ray pod was on its node and had not joined, or a pod was stuck there."),
    WaitPart.ROOM: ("Waiting for room", "No node or worker would take it, and none that suits it was on its way."),
    WaitPart.ABANDONED: (
        "Cancelled or rejected",
        "What never starts counts as waiting until the end of the run, even after it is cancelled or rejected.",
    ),
}
"""A title and an explanation."""

OWN_STARTUP_WORDS = (
    "Then its own start-up",
    "A pod's wait ends when it is on a node. Its own start-up comes after that, and is not counted in the wait.",
)

COST_WORDS = {
    CostPart.WORKING: ("Working", "The room that running tasks, and pods other than Ray's, had requested."),
    CostPart.IDLE_IN_WORKERS: ("Idle inside Ray workers", "The part of Ray's workers and heads that no task held."),
    CostPart.STARTING: ("Starting up", "Booting nodes, pods that were starting or stuck, and gangs' placeholders."),
    CostPart.SPARE_ROOM: ("Spare room beside pods", "The part of a node in use that no pod asked for."),
    CostPart.EMPTY_NODES: ("Nodes that no pod asked for", "Ready nodes that were empty, but for DaemonSets' pods."),
}
