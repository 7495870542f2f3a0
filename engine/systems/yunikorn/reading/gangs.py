"""A gang's task groups and scheduling parameters, as YuniKorn's shim reads them from a pod's annotations."""

from ....formats import Data, Entry, Found, Value, embedded
from ....formats.resource_names import schedulable
from ....kubernetes.manifests.placement import tolerations

_FROM_THE_FIRST_POD = ("namespace", "queue", "priority", "runtime", "at", "counts_as_pod", "preemptible", "can_preempt")


def gang_parameters(text: str, name: str, found: Found) -> Data:
    gang: Data = {}
    for key, _, value in (each.partition("=") for each in text.split()):
        if key == "placeholderTimeoutInSeconds" and value.isdecimal():
            gang |= {"timeout": value} if value.strip("0") else {}
        elif key == "gangSchedulingStyle" and value in ("Hard", "Soft"):
            gang["style"] = value
        else:
            found.report.skipped("YuniKorn ignores gang parameters that it does not know.", f"{key} of {name}")
    return gang


def join_task_groups(name: str, annotation: Value, jobs: list[Entry], member_of: list[str], found: Found) -> bool:
    """Gives each job its share of its task group's minMember, and says whether there is a gang.

    Adds to `jobs` the task groups whose pods are in no file, such as the executors of a Spark driver.
    """
    declared = list(embedded(annotation))
    if not all(g["name"] and g["minMember"].integer() and g["minResource"].value is not None for g in declared):
        reason = "YuniKorn ignores all task groups if one lacks a name, a minResource or a minMember above 0"
        found.report.warning(f"{reason}, so there is no gang.", name)
        return False
    groups = {each["name"].text(): each for each in declared}
    members: dict[str, list[Entry]] = {title: [] for title in groups}
    for job, title in zip(jobs, member_of, strict=True):
        if title in groups:
            members[title].append(job)
        elif groups:
            job.data["gang_members"] = 0
            found.report.read("Pods in none of their gang's task groups start after the gang, one by one.", name)
    has_members = any(members.values())
    for title, group in groups.items():
        if members[title]:
            _share_out(name, group, members[title], found)
        else:
            jobs.append(_without_pods(title, group, jobs[0].data, found, pods_come=has_members))
    return bool(groups)


def _size(group: Value) -> dict[str, float]:
    return schedulable(group["minResource"].resources())


def _share_out(name: str, group: Value, members: list[Entry], found: Found) -> None:
    left = group["minMember"].integer()
    for job in members:
        count = job.data["count"]
        share = left if job is members[-1] else min(left, count)
        left -= share
        if share < count:
            found.report.read("A gang has minMember pods of each task group. Further pods are scheduled singly.", name)
        elif share > count:
            message = "A task group has fewer pods than its minMember, so spare placeholders stay until the timeout."
            found.report.warning(message, name)
        if share != count:
            job.data["gang_members"] = share
        if share and schedulable(job.data["resources"]) != _size(group):
            found.report.ignored("Placeholders have the size of their pods, not that of minResource.", job.data["name"])


def _without_pods(title: str, group: Value, first: Data, found: Found, *, pods_come: bool) -> Entry:
    count = group["minMember"].integer()
    job = {key: first[key] for key in _FROM_THE_FIRST_POD if key in first} | {
        "name": f"{first['name']}-{title}",
        "resources": _size(group),
        "label_selector": group["nodeSelector"].texts(),
        "tolerations": tolerations(group["tolerations"]),
    }
    if pods_come:
        found.report.assumed("A task group whose pods are in no file becomes pods of its minimum size.", title)
        return found.jobs[found.add_job(group, job | {"count": count})]
    found.report.warning("No pod names a task group, so its placeholders hold room until the timeout.", title)
    return found.jobs[found.add_job(group, job | {"count": 0, "gang_members": count, "runtime": "forever"})]
