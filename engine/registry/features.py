"""What a system can have in one of its roles. General code asks for these, and never which system is chosen."""

from enum import StrEnum, auto


class Feature(StrEnum):
    QUEUE_TREE = auto()
    """Queues form a tree that has to be listed, and `Scenario.quotas` gives their limits. Otherwise they are labels."""
    QUOTAS = auto()
    """The scheduler enforces the queues' `guaranteed`, `max` and `max_applications`."""
    ADMISSION = auto()
    """Whole workloads are held, with no pods, until they are admitted against their queues' quotas."""
    PREEMPTION = auto()
    PRIORITIES = auto()
    """A job's priority counts."""
    GANGS = auto()
    HISTORICAL_BUGS = auto()
    """A bug of a past release is switched on."""
    PODS = auto()
    """The scheduler places Kubernetes pods."""
    NODE_SCORES = auto()
    """The scheduler scores nodes as Kubernetes does, with its default requests and its default spreading."""
    TASKS = auto()
    """The scheduler places Ray's tasks and actors."""
    PLACEMENT_GROUPS = auto()
    NESTED_TASKS = auto()
    STORED_RESULTS = auto()
    NODES_ARE_PODS = auto()
    """It is a child cluster, whose nodes are pods of its parent."""

    AUTOSCALER = auto()
    """Something looks after the pools, if only to carry out a resize by hand."""
    AUTOMATIC_SCALING = auto()
    KUBERNETES_NODES = auto()
    """The autoscaler adds nodes for pending pods, and honours pod disruption budgets when it drains one."""
    HEAD_NODE = auto()
    STANDING_REQUESTS = auto()
    """The autoscaler reads `request_resources`."""
    MACHINE_CHOICE = auto()
    """The autoscaler picks each node's instance type, so a pool need not name one."""
    CLUSTER_MAX = auto()
    """The autoscaler reads `max_workers`."""
    PASS_INTERVAL = auto()
    """The time between the autoscaler's passes can be set."""
    POOL_PRIORITIES = auto()
    SURPLUS_NODES = auto()
    """A pool can be larger than its max, because the autoscaler has a rule for removing the surplus."""
    RESIZE_REFUSALS = auto()
    """The service judges each resize by hand when it is asked for."""
    NODES_KEPT_FOR_GROUPS = auto()
    """Idle nodes that a pending placement group needs are kept."""
