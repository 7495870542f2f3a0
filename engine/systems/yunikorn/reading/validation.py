"""What YuniKorn's loader and validator refuse, beyond the rules for queues that every scenario keeps."""

import re
from collections.abc import Iterator

from ....formats import Refusals, Report, Value
from .placement import CONFIGURATION

SETTINGS = ("resources", "maxapplications", "properties")
QUEUE_KEYS = (*SETTINGS, "name", "parent", "adminacl", "submitacl", "childtemplate", "queues", "limits")
PARTITION_KEYS = ("name", "queues", "placementrules", "limits", "preemption", "nodesortpolicy", "usergroupresolver")
RESOURCE_KEYS = ("guaranteed", "max")

_LIMIT_KEYS = ("limit", "users", "groups", "maxresources", "maxapplications")
_QUANTITY = re.compile(r"[0-9]+\s*(|m|[kMGTPE]|[KMGTPE]i)")


def root_of(partition: Value) -> Value:
    """The root queue, or else the partition itself: YuniKorn adds a root above queues that have none."""
    first, *others = partition.field("queues").required("queues: [{name: root}]")
    return first if not others and first.field("name").text().lower() == "root" else partition


def check_config(config: Value, partition: Value, report: Report) -> None:
    """The partition has been read, so its shape is sound and its depth is bounded."""
    # With a checksum it comes from a running scheduler, which has accepted it and spells keys its own way.
    if config.field("checksum"):
        return
    refusals = Refusals(report, "YuniKorn would refuse the configuration")
    report.subjects[refusals.subject] = True
    refusals.check_keys(config, ("partitions", "checksum"))
    names = [each.field("name").text("default").lower() for each in config.field("partitions")]
    if len(set(names)) < len(names):
        refusals.add("two partitions have the same name")
    if "default" not in names:
        report.caveat(f"{CONFIGURATION} has no partition called default, the only one that Kubernetes submits to.")
    refusals.check_keys(partition, PARTITION_KEYS)
    refusals.check_keys(partition.field("preemption"), ("enabled", "quotapreemptionenabled"))
    refusals.check_keys(partition.field("nodesortpolicy"), ("type", "resourceweights"))
    _check_limits(partition, refusals.about("root"))
    root = root_of(partition)
    for queue in partition.field("queues"):
        _check_queue(queue, "root" if root is partition else "", refusals)
    for rule in partition.field("placementrules"):
        _check_rule(rule, root, refusals)


def _check_queue(queue: Value, parent: str, refusals: Refusals) -> None:
    path = f"{parent}.{queue.field('name').text().lower()}".removeprefix(".")
    refusals = refusals.about(path)
    for holder, keys in ((queue, QUEUE_KEYS), (queue.field("childtemplate"), SETTINGS)):
        refusals.check_keys(holder, keys)
        refusals.check_keys(holder.field("resources"), RESOURCE_KEYS)
        for key in RESOURCE_KEYS:
            _check_amounts(holder.field("resources").field(key), refusals)
        refusals.check_numbers(holder, ["maxapplications"])
    if any(str(queue.field(key).value).count(" ") > 1 for key in ("submitacl", "adminacl")):
        refusals.add("an access list has more than one space, and only one may separate its users from its groups")
    _check_limits(queue, refusals)
    for child in queue.field("queues"):
        _check_queue(child, path, refusals)


def _check_amounts(resources: Value, refusals: Refusals) -> None:
    for name, amount in resources.items():
        match = _QUANTITY.fullmatch(amount.text())
        if not match or (match[1] == "m" and name != "vcore"):
            refusals.add("an amount must be a whole number with a suffix such as Mi or G, or m for vcore alone")


def _check_limits(queue: Value, refusals: Refusals) -> None:
    limits = list(queue.field("limits"))
    for limit in limits:
        refusals.check_keys(limit, _LIMIT_KEYS)
        _check_amounts(limit.field("maxresources"), refusals)
        sizes, most = limit.field("maxresources").resources(), limit.field("maxapplications").integer()
        if not (limit.field("users") or limit.field("groups")):
            refusals.add("a limit names no users or groups")
        if not (any(sizes.values()) if sizes else most):
            refusals.add("a limit has no maxresources or maxapplications above 0")
        ceiling = queue.field("resources").field("max").resources()
        is_larger = any(amount > ceiling.get(name, amount) for name, amount in sizes.items())
        if is_larger or 0 < queue.field("maxapplications").integer() < most:
            refusals.add("a user or group limit is above the limit of its queue")
    for key in ("users", "groups"):
        if any(limit.field(key) and not isinstance(limit.field(key).value, list) for limit in limits):
            refusals.add("users and groups must be lists")
        names = [name.text() for limit in limits for name in limit.field(key).as_list()]
        if len(set(names)) < len(names) or "*" in names[:-1]:
            refusals.add(f"the {key} in a queue's limits must differ from each other, with * last")
        if key == "groups" and names == ["*"]:
            refusals.add("a limit for the group * needs a limit for a named group before it")


def _chain(rule: Value) -> Iterator[Value]:
    """From the outermost parent to the rule itself."""
    if rule.field("parent"):
        yield from _chain(rule.field("parent"))
    yield rule


def _check_rule(rule: Value, root: Value, refusals: Refusals) -> None:
    if rule.field("name").text() == "recovery":
        refusals.add("the recovery rule is built in and may not be listed")
        return
    fixed: list[str] = []
    is_dynamic = False
    for each in _chain(rule):
        name, value = each.field("name").text().lower(), each.field("value").text().lower()
        refusals.check_keys(each, ("name", "create", "filter", "parent", "value"))
        refusals.check_keys(each.field("filter"), ("type", "users", "groups"))
        if each.field("filter").field("type").text("allow").lower() not in ("allow", "deny"):
            refusals.add("the type of a placement rule's filter must be allow or deny")
        if name in ("fixed", "tag") and not value:
            refusals.add(f"a {name} placement rule has no value")
            return
        if name == "fixed" and value.startswith("root") and each.field("parent"):
            refusals.add("a fixed placement rule has both a whole queue path and a parent rule")
            return
        is_dynamic = is_dynamic or name != "fixed"
        if not is_dynamic:
            fixed += value.split(".")
    if fixed:
        _check_target(fixed[fixed[0] == "root" :], root, rule.field("create").flag(), is_dynamic, refusals)


def _check_target(steps: list[str], queue: Value, creates: bool, is_dynamic: bool, refusals: Refusals) -> None:
    """YuniKorn goes by the `parent` flag here, and not by whether a queue has children. The root always has it."""
    refusals, is_parent = refusals.about(".".join(["root", *steps])), True
    for step in steps:
        children = {each.field("name").text(): each for each in queue.field("queues")}
        if not (children or is_parent):
            refusals.add("a fixed placement rule leads below a leaf queue")
        elif step not in children and not creates:
            refusals.add("a fixed placement rule without create names a queue that is not listed in lower case")
        if step not in children:
            return
        queue = children[step]
        is_parent = queue.field("parent").flag()
    if is_dynamic and not is_parent:
        refusals.add("the queue that a placement rule has as its parent needs parent: true")
    elif is_parent and not is_dynamic:
        refusals.add("a fixed placement rule names a parent queue, which takes no applications")
