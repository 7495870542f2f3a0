"""Words for what Ray's scheduler and autoscalers did, and for the notes that they leave in the log."""

from ....analysis.wording import Wording
from ....analysis.wording.phrases import amounts, were
from ....notation.durations import format_duration
from ....notation.phrases import counted, verb
from ....notation.quantities import describe_amount
from ....simulation.causes import Cause
from .. import causes

_LAYOUTS = {
    "PACK": "packed onto as few nodes as possible",
    "SPREAD": "spread over the nodes",
    "STRICT_PACK": "on one node",
    "STRICT_SPREAD": "each on a node of its own",
}


def _placements(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.HadRoom(borrows_gpu_node=True):
            return f"only GPU nodes had room for {amounts(cause.resources)}"
        case causes.HadRoom(resources=()):
            return "it requests no resources, and so fits on any node"
        case causes.HadRoom():
            return f"there was room for {amounts(cause.resources)}. Ray fills nodes to half, and then spreads tasks"
        case causes.GroupHadRoom(bundles=1):
            return "there was room for the placement group's 1 pending bundle"
        case causes.GroupHadRoom():
            return f"all {cause.bundles:,} pending bundles of the placement group had room, {_LAYOUTS[cause.strategy]}"
        case causes.NodeHasCpus():
            return "an actor that uses no CPU while it runs needs only a node that has CPUs, even if all are busy"
        case causes.BundleHadRoom():
            return f"a bundle of placement group {cause.group} had room"
        case causes.GroupRemoved():
            return f"Bundles of placement group {cause.job} were removed, so Ray cancelled the tasks that needed them"
        case causes.SplitGpuRefused():
            return (
                f"Ray rejected job {cause.job}, because it requests {describe_amount(cause.gpus, 'gpu')}. "
                "Request a fraction of one GPU, or a whole number of GPUs"
            )
    return None


def _launches(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.ForRequest():
            return f"request_resources() asked for room for {counted(cause.bundles, 'bundle')}"
        case causes.ForGroup():
            return f"{counted(cause.bundles, 'bundle')} of placement group {cause.job} {were(cause.bundles)} pending"
        case causes.ForAsks():
            return f"{words.asks(cause.pending)} {were(cause.pending)} pending"
        case causes.LoadTarget():
            load = round(cause.nodes_in_use, 2)
            return (
                f"a load of {_number(load)} node{'' if load == 1 else 's'} at a target utilisation of "
                f"{_number(100 * cause.fraction)}% calls for {counted(cause.target, 'worker node')} beside the head"
            )
        case causes.LaunchedFromQueue():
            queued = f" when Ray queued the launch {format_duration(cause.waited)} earlier" if cause.waited else ""
            limit = f". The launch limit for this pass was {counted(cause.limit, 'node')}" if cause.limit else ""
            return f"{words.describe(cause.reason)}{queued}{limit}"
        case causes.WithinLimit(limit=int(limit)):
            reason, nodes = words.describe(cause.reason), counted(limit, "node")
            if cause.exempt:
                exempt = "minimums, request_resources() or placement groups"
                return f"{reason}. The launch limit of {nodes} does not apply to {exempt}"
            booting = f", and {cause.booting:,} {were(cause.booting)} already booting" if cause.booting else ""
            return f"{reason}. The launch limit was {nodes} booting at once{booting}"
        case causes.WithinLimit():
            return words.describe(cause.reason)
    return None


def _removals(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.LookedIdle():
            return (
                f"it had no resources in use for longer than the idle timeout of {format_duration(cause.timeout)}. "
                f"This release of Ray counts that as idle, although the node was running {words.asks(cause.asks)}"
            )
        case causes.IdleTooLong():
            return f"it had been idle for longer than the idle timeout of {format_duration(cause.timeout)}"
        case causes.AbovePoolMax():
            return f"the pool was above its maximum of {counted(cause.max, 'node')}"
        case causes.AboveClusterMax():
            return f"the cluster was above its maximum of {counted(cause.max, 'worker node')}"
        case causes.NeverJoined():
            return f"it had not joined the cluster after {format_duration(cause.allowed)}, the longest that Ray waits"
    return None


def _unmet_demand(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.FitsNoPool():
            wanted = [amounts(cause.resources)] if cause.resources else []
            wanted += [f"the label {label}: {condition}" for label, condition in cause.selector]
            lacking = f"no pool has a node with {' and '.join(wanted)}" if wanted else "the scenario has no pools"
            return f"No node will be added for job {cause.job}, because {lacking}"
        case causes.PoolAtMax():
            most = counted(cause.max, "node")
            return f"{words.asks(cause.asks)} must wait for room, because pool {cause.pool} has a maximum of {most}"
        case causes.ClusterAtMax():
            most = counted(cause.max, "worker node")
            return f"{words.asks(cause.asks)} must wait for room, because the cluster has a maximum of {most}"
        case causes.GroupTooLarge():
            return f"No node is added for placement group {cause.job}, because it must fit whole. {_left_over(cause)}"
        case causes.RequestTooLarge():
            return f"No node is added or kept for request_resources(), because it must fit whole. {_left_over(cause)}"
        case causes.RequestPartlyMet():
            return f"Ray meets as much of request_resources() as it can. {_left_over(cause)}"
        case causes.DemandCapped():
            return (
                f"The autoscaler looks at only {cause.seen:,} of the {words.asks(cause.pending, 'pending')}, "
                "and adds nodes only for those"
            )
        case causes.SelectorIgnored():
            return (
                f"This autoscaler ignores the label selector of job {cause.job}, because only v2 reads selectors. "
                "It may add nodes that the job cannot run on, or count on such nodes and add none"
            )
    return None


def _left_over(cause: causes.GroupTooLarge | causes.RequestTooLarge | causes.RequestPartlyMet) -> str:
    bundles = f"{cause.without_room:,} of its {counted(cause.bundles, 'bundle')}"
    return f"Even with the most nodes allowed, {bundles} would have no room"


def _held_launches(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.HeldByLaunchLimit():
            limit = f"Ray launches at most {cause.overall:,} in a pass over all pools"
            if cause.allowance < cause.overall:
                limit = f"the upscaling speed currently lets the pool launch only {cause.allowance:,} in a pass"
            nodes = f"{counted(cause.queued, 'more node')} of pool {cause.pool} {verb(cause.queued, 'waits', 'wait')}"
            return f"{nodes} to be launched, because {limit}"
        case causes.HeldByBootingLimit():
            return (
                f"Ray wants {counted(cause.held, 'more node')} in pool {cause.pool}, but the pool may have only "
                f"{cause.limit:,} booting at once. {_booting_limit(cause)}"
            )
        case causes.SpeedReadAs():
            unset = "no upscaling speed is set" if cause.given is None else "it reads a speed of 0 as not set"
            source = f", derived from the target utilisation of {_number(cause.target)}" if cause.target else ""
            return (
                f"Ray uses an upscaling speed of {_number(cause.speed)}{source}, because {unset}. "
                "Scaling cannot be switched off by any speed"
            )
        case causes.RetriesLeftOut():
            return (
                f"Nodes of pool {cause.pool} boot too slowly to join before Ray gives up on them, so Ray would replace "
                "them for ever. Give the scenario a duration to simulate those retries"
            )
        case causes.RelaunchLoopLeftOut():
            return (
                f"Ray has removed and relaunched nodes of pool {cause.pool} {cause.rounds} times with no work done, "
                "and might do so for ever. Give the scenario a duration to simulate more rounds"
            )
    return None


def _booting_limit(cause: causes.HeldByBootingLimit) -> str:
    if cause.limit == cause.always_allowed:
        return f"That limit is never below {cause.always_allowed}, however low the upscaling speed is"
    if cause.running:
        running = counted(cause.running, "running node")
        return f"That limit is the upscaling speed of {_number(cause.speed)} times {running}"
    return "While no node is running, that limit equals the upscaling speed"


def _old_releases(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.GpuPoolPassedOver():
            return (
                f"Pool {cause.pool} could hold {words.asks(cause.asks, 'pending')}, but Ray 1.3 launches a GPU node "
                f"only while some pending {words.noun} requests a GPU"
            )
        case causes.PassFailed():
            return (
                "Ray 1.3's autoscaler fails an assertion and launches no node at all, because it finds no node for "
                f"{cause.without_room:,} of the {counted(cause.bundles, 'bundle')} of STRICT_SPREAD group {cause.job}"
            )
        case causes.AutoscalerExited():
            return f"The autoscaler has exited after {cause.failures} failed passes. The nodes that are up will stay up"
        case causes.KeptForTarget():
            idle = counted(cause.idle, "idle node")
            return f"Ray 1.0 keeps {idle} past the idle timeout, because {words.describe(cause.target)}"
        case causes.QueueAddsNothing():
            why = (
                "it measures load only on nodes with resources, and none is up. Give the head a CPU, or the pool a min"
            )
            if cause.target.nodes_in_use:
                why = f"it counts any backlog as at most one more node of load, and {words.describe(cause.target)}"
            return f"Ray 1.0 adds no node for {words.asks(cause.pending, 'pending')}, because {why}"
        case causes.LoadAboveMax():
            return f"The load calls for {counted(cause.wanted, 'worker node')}, but the maximum is {cause.max:,}"
        case causes.LoadOnly():
            ignored = f"placement group {cause.group}" if cause.group else "request_resources()"
            return f"Ray 1.0 adds and keeps no node for {ignored}, because it scales only on load and queued tasks"
    return None


def _number(value: float) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".") if value >= 0.0001 or not value else f"{value:g}"


DESCRIBERS = (_placements, _launches, _removals, _unmet_demand, _held_launches, _old_releases)
