"""Words for actions, and for the causes that belong to no system."""

from ...scenario.actions import Action, Cancel, FailNode, RequestResources, Scale, SetQueue
from ...scenario.quantities import describe_resources
from ...scenario.queues import effective_limit
from ...simulation.causes import AtStart, NodeFailed, NoSuchNode, Resized
from .phrases import because, counted


@because.register
def _at_start(cause: AtStart) -> str:
    return "there from the start"


@because.register
def _resized(cause: Resized) -> str:
    return f"the pool was resized to {cause.to:,} by hand"


@because.register
def _node_failed(cause: NodeFailed) -> str:
    return "the node failed"


@because.register
def _no_such_node(cause: NoSuchNode) -> str:
    return f"Nothing failed: {cause.node} is not up"


def describe_action(action: Action) -> str:
    match action:
        case Cancel():
            return f"Cancelled {action.job}"
        case Scale():
            return f"Resized {action.pool} to {counted(action.to, 'node')}"
        case FailNode():
            return f"Made {action.node} fail"
        case SetQueue():
            limits = {"guarantee": action.guaranteed, "max": action.max}
            changes = [
                f"{name} {describe_resources(limit)}" if effective_limit(limit) else f"no {name}"
                for name, limit in limits.items()
                if limit is not None
            ]
            if (most := action.max_applications) is not None:
                changes.append(f"at most {counted(most, 'application')}" if most else "no limit on applications")
            return f"Changed {action.queue}: {'; '.join(changes)}"
        case RequestResources():
            wanted = [
                f"{counted(each.count, 'bundle')} of {describe_resources(each.resources)}" for each in action.bundles
            ]
            return f"Requested room for {' and '.join(wanted)}" if wanted else "Cleared the standing request"
