"""The `scalescope/` annotations, which say what manifests do not: when a workload comes, changes and goes."""

from collections.abc import Sequence

from ...formats import Data, Entry, Found, Value
from ...notation.durations import parse_duration
from ...notation.errors import quote, suggest

PREFIX = "scalescope/"
AT, RUNTIME, STARTUP_TIME = f"{PREFIX}at", f"{PREFIX}runtime", f"{PREFIX}startup-time"
DELETE_AT, REPLICAS, TASKS = f"{PREFIX}delete-at", f"{PREFIX}replicas", f"{PREFIX}tasks"
_ON_WORKLOADS = (AT, RUNTIME, STARTUP_TIME, DELETE_AT, REPLICAS)
_RESIZABLE = ("Deployment", "StatefulSet", "Job")


def _annotation(places: Sequence[Value], key: str) -> Value:
    values = [each["annotations"][key] for each in places]
    return next(filter(None, values), values[0])


def job_fields(places: Sequence[Value], name: str, found: Found, further: Sequence[str] = ()) -> Data:
    """`places` are the metadata of the workload and of its pods. The first that has an annotation counts."""
    for key in (key for each in places for key, _ in each["annotations"].items() if key.startswith(PREFIX)):
        if key not in (known := (*_ON_WORKLOADS, *further)):
            found.report.warning(f"The annotation {quote(key)} is not read. {suggest(key, known)}", name)
    fields: Data = {
        "at": _annotation(places, AT).read(parse_duration),
        "startup_time": startup_time(places),
        "runtime": _annotation(places, RUNTIME).read(_runtime),
    }
    return {field: value for field, value in fields.items() if value is not None}


def startup_time(places: Sequence[Value]) -> float | None:
    return _annotation(places, STARTUP_TIME).read(parse_duration)


def add_actions(places: Sequence[Value], name: str, found: Found) -> None:
    sizes, deletion = _annotation(places, REPLICAS), _annotation(places, DELETE_AT)
    if sizes and found.jobs[name].data.get("controller") not in _RESIZABLE:
        raise sizes.refuse("Only a Deployment, a StatefulSet or a Job can be resized. Remove this annotation.")
    resize(name, sizes, found)
    if deletion:
        delete(name, deletion.duration(), deletion, found)


def resize(job: str, sizes: Value, found: Found) -> None:
    for time, count in sizes.read(_sizes) or ():
        found.actions.append(Entry({"at": time, "do": "resize", "job": job, "to": count}, sizes))


def delete(job: str, time: float, origin: Value, found: Found) -> None:
    found.actions.append(Entry({"at": time, "do": "cancel", "job": job, "graceful": True}, origin))


def _runtime(value: object) -> float | str:
    if str(value).strip().lower() == "forever":
        return "forever"
    try:
        return parse_duration(value)
    except ValueError as error:
        raise ValueError(f"{error} For work that never ends, write forever.") from None


def _sizes(value: object) -> list[tuple[float, int]]:
    sizes = []
    for entry in filter(str.strip, str(value).split(",")):
        time, _, count = (each.strip() for each in entry.partition("="))
        if not (count.isascii() and count.isdecimal() and len(count) < 10):
            raise ValueError(f"{quote(entry.strip())} is not a time and a size. Write them like 1m=5, 3m=0.")
        sizes.append((parse_duration(time), int(count)))
    return sizes
