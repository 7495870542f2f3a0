"""Which settings may fix the reasons that every Kubernetes scheduler shares."""

from ...analysis.fixes.candidates.system_part import Aim, ByCode
from . import node_fixes, pod_fixes

FOR_PODS: ByCode = {
    "never_fits": (node_fixes.add_zone,),
    "cordoned": (node_fixes.uncordon,),
    "device_missing": (node_fixes.repair_devices,),
    "untolerated_taint": (pod_fixes.tolerate,),
    "host_port": (pod_fixes.drop_host_port,),
    "topology_spread": (pod_fixes.loosen_spread, node_fixes.add_node_in_zone, node_fixes.add_zone),
    "pod_affinity": (pod_fixes.loosen_affinity, node_fixes.add_node_in_zone),
    "pod_anti_affinity": (pod_fixes.loosen_anti_affinity, node_fixes.add_zone),
    "pod_slots": (node_fixes.more_pod_slots, Aim.MORE_POD_SLOTS),
}
