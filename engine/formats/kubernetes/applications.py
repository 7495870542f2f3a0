"""YuniKorn's applications and gangs, which only show once all their pods have been read."""

from ..documents import embedded
from ..node_groups import schedulable
from ..parts import Part
from ..reading import Data, Entry, Found, usable_name

YUNIKORN = "yunikorn.apache.org/"
"""How its labels and annotations begin."""

_TASK_GROUPS = "<task groups>"
_MEMBER_OF = "<member of>"


def declared_gang(annotations: Part, name: str, found: Found) -> Data | None:
    """What the annotations say, in a form that `join_applications` finishes."""
    groups, member_of = annotations[f"{YUNIKORN}task-groups"], annotations[f"{YUNIKORN}task-group-name"].text()
    if not (groups or member_of):
        return None
    gang: Data = {_MEMBER_OF: member_of}
    if groups:
        gang[_TASK_GROUPS] = {each["name"].required('"name": "workers"').text(): each for each in embedded(groups)}
    parameters = annotations[f"{YUNIKORN}schedulingPolicyParameters"]
    for key, _, value in (each.partition("=") for each in parameters.text().split()):
        if key == "placeholderTimeoutInSeconds" and value.isdecimal():
            gang["timeout"] = value if value.strip("0") else None
        elif key == "gangSchedulingStyle" and value in ("Hard", "Soft"):
            gang["style"] = value
        else:
            found.report.ignored("Gang parameters that YuniKorn does not take.", f"{key} of {name}")
    return gang


def join_applications(found: Found) -> None:
    applications: dict[tuple[bool, str], list[Entry]] = {}
    for name, job in found.jobs.items():
        if "application" in job.data or "gang" in job.data:
            applications.setdefault(("application" in job.data, job.data.get("application", name)), []).append(job)
    for (_, name), jobs in applications.items():
        gang = _gang(name, jobs, found)
        for job in jobs:
            if job.data["queue"] != jobs[0].data["queue"]:
                found.report.read("All pods of an application go to the queue of its first.", name)
            job.data.pop("application", None)
            job.data.pop("gang", None)
            if len(jobs) > 1:
                job.data.update(application=usable_name(name), queue=jobs[0].data["queue"], gang=gang)
            elif gang is not False:
                job.data["gang"] = gang


def _gang(name: str, jobs: list[Entry], found: Found) -> Data | bool:
    """Adds to `jobs` the task groups whose pods are in no file, such as the executors of a Spark driver."""
    said = [job.data.get("gang") for job in jobs]
    annotated = [each if isinstance(each, dict) else {} for each in said]
    declaring = next((each for each in annotated if each.get(_TASK_GROUPS)), None)
    settings = {key: value for key, value in (declaring or {}).items() if key in ("style", "timeout")}
    groups: dict[str, Part] = declaring[_TASK_GROUPS] if declaring else {}
    members: dict[str, list[Entry]] = {}
    for job, each in zip(jobs, annotated, strict=True):
        members.setdefault(each.get(_MEMBER_OF, ""), []).append(job)
    if members.keys().isdisjoint(groups):
        if any(annotated) and not any(each is True or each == {} for each in said):
            found.report.ignored("Gang annotations where no pod names a task group that is declared.", name)
        return any(each is True for each in said)
    for title, group in groups.items():
        count, size = (
            group["minMember"].required('"minMember": 2').whole(),
            schedulable(group["minResource"].resources()),
        )
        if title not in members:
            like = {key: value for key, value in jobs[0].data.items() if key in ("queue", "priority", "runtime", "at")}
            pods = like | {"name": f"{jobs[0].data['name']}-{title}", "count": count, "resources": size}
            jobs.append(found.jobs[found.add_job(group, pods | {"label_selector": group["nodeSelector"].texts()})])
            found.report.assumed("A task group whose pods are in no file becomes pods of its minimum size.", title)
        elif sum(job.data["count"] for job in members[title]) != count or members.keys() - groups.keys():
            found.report.assumed("A gang is all of an application's pods, though its task groups count others.", name)
        elif any(job.data["resources"] != size for job in members[title]):
            found.report.assumed("Placeholders are as large as the pods, though minResource differs.", name)
    return settings or True
